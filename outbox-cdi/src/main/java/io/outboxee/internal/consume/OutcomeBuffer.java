package io.outboxee.internal.consume;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Buffers finished rows, so that one transaction settles many.
 *
 * <p>Normally they are written when a batch is full or no calls are left to make. Under a backlog, rows that hold up
 * nothing wait for a few batches or the next tick. Under light load, writes are spaced so that they take no more than a
 * tenth of the time.
 */
final class OutcomeBuffer {
    private static final int BATCHES_PER_WRITE = 3;
    private static final int PAUSE_PER_WRITE = 10;

    private List<HeldRow> rows = new ArrayList<>();
    private Delay pause = Delay.NONE;
    private boolean urgent;
    private boolean callsRanOut;
    private boolean backlog;
    private boolean keysFreed;

    /** The second argument says that no other row waits for a call. */
    void add(HeldRow row, boolean last) {
        rows.add(row);
        callsRanOut |= last;
        // The next row taken over from a dead node, and a call that was handed a copy, both wait for the write.
        urgent |= row.stored.takenOver()
                || !row.handedOver.isEmpty()
                || (last && (row.stored.key() != null || !row.isDelivered()));
    }

    /** Says that settled keys may need their next rows released. */
    void keysFreed() {
        keysFreed = true;
    }

    /** Records whether the last claim left a backlog. */
    void claimed(boolean more, boolean waitsForBusyKeys) {
        backlog = more && !waitsForBusyKeys;
    }

    /** Takes note of a write that began and ended at these times. */
    void written(Instant began, Instant now) {
        pause = Delay.of(now, Duration.between(began, now).multipliedBy(PAUSE_PER_WRITE));
    }

    boolean isDue(int batchSize, Instant now) {
        boolean enough = (backlog && batchSize > 1)
                ? rows.size() >= BATCHES_PER_WRITE * batchSize
                : (callsRanOut && pause.isOver(now)) || rows.size() >= batchSize;
        return keysFreed || (!rows.isEmpty() && (urgent || enough));
    }

    List<HeldRow> take() {
        List<HeldRow> taken = rows;
        rows = new ArrayList<>();
        urgent = false;
        callsRanOut = false;
        keysFreed = false;
        return taken;
    }
}
