package io.outboxee.internal.row;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row with all its columns, and what they mean. A pending row can wait for several things, and LaraFly's format has only
 * {@code claimed_by} and {@code claimed_until} to say for which, so the rest of the row must tell.
 *
 * @param discardedFrom on an outbox row, the subscriptions whose copies of it an operator has discarded
 * @param queue set if an operator has read it from the copies
 */
public record RowState(
        StoredRow stored,
        Status status,
        @Nullable String error,
        @Nullable Instant settledAt,
        @Nullable String claimedBy,
        @Nullable Instant claimedUntil,
        List<String> discardedFrom,
        @Nullable String queue) {

    public RowState in(@Nullable String itsQueue) {
        return new RowState(stored, status, error, settledAt, claimedBy, claimedUntil, discardedFrom, itsQueue);
    }

    public RowRef ref() {
        return new RowRef(queue, stored.id());
    }

    /** The id by which operators know it, which for a copy is that of its outbox row. */
    public long id() {
        return queue == null ? stored.id() : stored.outboxId();
    }

    /** What an outbox row has in common with its copies. The event id is part of it, as a database may reuse an id. */
    public String event() {
        return stored.outboxId() + " " + stored.eventId();
    }

    public Phase phase(Instant now) {
        if (status != Status.PENDING) {
            return status == Status.FAILED ? Phase.FAILED : Phase.PUBLISHED;
        }
        if (claimedUntil == null || claimedUntil.isBefore(now)) {
            return Phase.DUE;
        }
        if (claimedBy != null) {
            return Phase.LEASED;
        }
        if (claimedUntil.equals(Parking.BEHIND_KEY)) {
            return Phase.BEHIND_KEY;
        }
        return wasDelayedByItsWriter() ? Phase.DELAYED : Phase.PUT_OFF;
    }

    /** When its wait or its lease ends. Null if it has neither, or is parked. */
    public @Nullable Instant dueAt() {
        return claimedUntil != null && claimedUntil.isBefore(Parking.EARLIEST) ? claimedUntil : null;
    }

    /**
     * Whether the writer set the row's due time, past or not, and no claim has touched the row. Any other wait leaves a
     * token, an attempt, an error or a note. A delayed event's key column is empty. {@code DelayedRows} has the same rule in
     * SQL.
     */
    public boolean wasDelayedByItsWriter() {
        String note = stored.delivery();
        return dueAt() != null
                && mayBeDelayed(stored.key(), claimedBy != null, stored.attempts())
                && error == null
                && (note == null || note.equals(DeliveryNote.LISTENED_JSON));
    }

    /** As much of {@link #wasDelayedByItsWriter} as a claim can tell from the few columns that it reads first. */
    public static boolean mayBeDelayed(@Nullable String key, boolean held, int attempts) {
        return key == null && !held && attempts == 0;
    }

    @Override
    public String toString() {
        return stored.toString();
    }

    /** Where a row stands at one moment. */
    public enum Phase {
        /** Any claim may take it. That includes a row whose lease has run out. */
        DUE,
        /** A node has it, in a call or waiting for one. */
        LEASED,
        /** It waits for the time that its writer gave it, and can still be cancelled. */
        DELAYED,
        /** A claim has given it back until later, as for a retry. */
        PUT_OFF,
        /** It is parked until an earlier event of its key has finished. */
        BEHIND_KEY,
        FAILED,
        PUBLISHED
    }
}
