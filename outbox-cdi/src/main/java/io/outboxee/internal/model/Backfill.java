package io.outboxee.internal.model;

import java.time.Instant;

/**
 * How far a subscription's backfill has come.
 *
 * @param cursor the outbox id up to which it is done
 * @param lastId the outbox id at which it ends
 * @param movedAt when it last moved
 */
public record Backfill(Instant since, long cursor, long lastId, Instant movedAt) {

    /**
     * A leased row counts too, as its claim may have been made before the subscription's listeners were registered. It counts
     * however old it is: if it were left in the outbox, the copy of the next row of its key could be delivered first.
     */
    public boolean covers(RowState row) {
        return row.status() == Status.PUBLISHED ? !row.stored().storedAt().isBefore(since) : row.claimedBy() != null;
    }
}
