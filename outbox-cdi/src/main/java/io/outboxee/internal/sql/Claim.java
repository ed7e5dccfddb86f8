package io.outboxee.internal.sql;

import java.util.List;

/**
 * What one claim did.
 *
 * @param rows those won, by id; the rows of one key start at its head and have no gap
 * @param parked how many rows it put aside because it is not their turn
 * @param more whether another claim right now may find rows
 */
public record Claim(List<StoredRow> rows, int parked, boolean more) {}
