package io.outboxee;

import java.time.Duration;
import java.util.Objects;

/** How many rows an outbox holds. Each status is counted at a slightly different moment. */
public final class OutboxCounts {

    private final long pending;
    private final long failed;
    private final long published;
    private final Duration oldestPending;

    /** Public so that applications can fake {@link OutboxAdmin}. */
    public OutboxCounts(long pending, long failed, long published, Duration oldestPending) {
        this.pending = pending;
        this.failed = failed;
        this.published = published;
        this.oldestPending = Objects.requireNonNull(oldestPending, "oldestPending");
    }

    /** Rows not yet delivered, including those that are leased, delayed or waiting behind their key. */
    public long pending() {
        return pending;
    }

    /** Rows that wait for a replay or a discard. */
    public long failed() {
        return failed;
    }

    /** Delivered rows that have not been purged. */
    public long published() {
        return published;
    }

    /** How long the oldest pending row has been due, in whole seconds. Zero if none is. */
    public Duration oldestPending() {
        return oldestPending;
    }

    @Override
    public String toString() {
        return "OutboxCounts[" + pending + " pending, " + failed + " failed, " + published + " published]";
    }
}
