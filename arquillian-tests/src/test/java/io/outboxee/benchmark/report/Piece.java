package io.outboxee.benchmark.report;

import java.util.List;

/**
 * The result of one measure on one database. Pieces from separate runs merge into one report.
 *
 * @param full false if the options were such that the figures must not be published
 * @param failure empty unless the measure broke down or a check failed
 */
public record Piece(
        String measure,
        String database,
        Setting setting,
        boolean full,
        long seconds,
        List<Figure> figures,
        String failure) {

    /** Where and how it was measured. */
    public record Setting(String hardware, String server, String database, String options) {}
}
