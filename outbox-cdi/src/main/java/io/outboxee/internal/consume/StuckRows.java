package io.outboxee.internal.consume;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Detects rows that are postponed again and again without spending attempts, and so would never become FAILED. It
 * tracks the first row for each cause. The stall ends when that row gets through, or when no row has been postponed for
 * that cause for a while.
 */
final class StuckRows {
    private static final Duration MARGIN = Duration.ofSeconds(5);

    private static final int MOST_CAUSES = 100;

    private final Duration pollInterval;
    private final Map<String, Witness> byCause = new LinkedHashMap<>();

    StuckRows(Duration pollInterval) {
        this.pollInterval = pollInterval;
    }

    void putBack(String cause, long rowId, Stall stall, Instant dueAt) {
        Witness first = byCause.get(cause);
        if (first == null && byCause.size() >= MOST_CAUSES) {
            return;
        }
        Instant expires = dueAt.plus(pollInterval).plus(MARGIN);
        byCause.put(
                cause,
                first == null
                        ? new Witness(rowId, stall, expires)
                        : new Witness(first.rowId, new Stall(first.stall.since(), stall.reason()), expires));
    }

    void passed(String cause, long rowId) {
        Witness witness = byCause.isEmpty() ? null : byCause.get(cause);
        if (witness != null && witness.rowId == rowId) {
            byCause.remove(cause);
        }
    }

    List<Stall> stalls(Instant now) {
        byCause.values().removeIf(witness -> now.isAfter(witness.expires));
        return byCause.values().stream().map(Witness::stall).toList();
    }

    private record Witness(long rowId, Stall stall, Instant expires) {}
}
