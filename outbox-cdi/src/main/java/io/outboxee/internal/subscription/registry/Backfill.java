package io.outboxee.internal.subscription.registry;

import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import java.time.Instant;

/**
 * How far a subscription's backfill has come.
 *
 * @param cursor the outbox id up to which it is done
 * @param lastId the outbox id at which it ends
 * @param movedAt when it last moved
 */
public record Backfill(Instant since, long cursor, long lastId, Instant movedAt) {

    /** Whether a row is part of the history that was asked for. */
    public boolean covers(RowState row) {
        return row.status() == Status.PUBLISHED && !row.stored().storedAt().isBefore(since);
    }
}
