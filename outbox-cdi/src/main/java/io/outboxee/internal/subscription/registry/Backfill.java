package io.outboxee.internal.subscription.registry;

import io.outboxee.SubscriptionInfo.Stage;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far the backfill or the rebuild of a subscription has come.
 *
 * @param cursor the outbox id up to which it is done. Until a rebuild copies, it instead counts the clearings that have
 *     begun and are not known to have rolled back.
 * @param lastId the outbox id at which it ends
 * @param queued how many events it has given the subscription so far
 * @param movedAt when it last moved
 * @param clearer while it is {@link Stage#CLEARING}, the node that does that
 */
public record Backfill(
        Stage stage,
        Instant since,
        long cursor,
        long lastId,
        long queued,
        Instant movedAt,
        @Nullable String clearer) {

    /** One that has copied nothing yet. */
    public static Backfill of(Stage stage, Instant since, long lastId, Instant now) {
        return new Backfill(stage, since, 0, lastId, 0, now, null);
    }

    public Backfill clearedBy(String node) {
        return new Backfill(Stage.CLEARING, since, cursor + 1, lastId, queued, movedAt, node);
    }

    /** Counts one more clearing that may have committed, or with -1 takes back one that has rolled back. */
    public Backfill plusClearings(int more) {
        return new Backfill(stage, since, cursor + more, lastId, queued, movedAt, clearer);
    }

    /** Whether it is a rebuild that has surely left the model as it was. */
    public boolean hasClearedNothing() {
        return isPreparing() && cursor == 0;
    }

    /** How much of the outbox it has gone through. */
    public int percent() {
        return isPreparing() ? 0 : (int) (100.0 * (double) cursor / (double) Math.max(1, lastId));
    }

    public Backfill movedTo(long outboxId, int moreEvents, Instant now) {
        return new Backfill(stage, since, outboxId, lastId, queued + moreEvents, now, null);
    }

    /** Whether it is a rebuild that may not copy yet. */
    public boolean isPreparing() {
        return stage == Stage.WAITING || stage == Stage.CLEARING;
    }

    /** Whether a row is part of the history that was asked for. */
    public boolean covers(RowState row) {
        return row.status() == Status.PUBLISHED && !row.stored().storedAt().isBefore(since);
    }
}
