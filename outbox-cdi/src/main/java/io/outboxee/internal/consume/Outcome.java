package io.outboxee.internal.consume;

import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.Status;
import org.jspecify.annotations.Nullable;

/**
 * The combined result of one subscription's listeners for one event, as the change to store.
 *
 * @param blame the subscriber's failure that spends an attempt, if there was one
 */
record Outcome(Delivery delivery, Change change, @Nullable Blame blame) {
    static Outcome of(Delivery delivery, Change change) {
        return new Outcome(delivery, change, null);
    }

    /**
     * The outcome for a row that is handed back because an earlier row of its key is unfinished. The note records any
     * subscribers that have already handled it in a batch.
     */
    static Outcome ofFollower(Delivery follower) {
        return of(follower, follower.hasAnswers() ? Change.HAND_BACK.withNote(follower.note()) : Change.HAND_BACK);
    }

    boolean isPublished() {
        return change.status() == Status.PUBLISHED;
    }

    /** Turns the outcome for a shared outbox row into a copy, from which this subscription continues alone. */
    Copy asCopy(long sourceId) {
        Change state = change.attempts() == null ? change.withAttempts(delivery.attempts) : change;
        return new Copy(
                sourceId,
                delivery.subscription.name,
                change.note() == null ? state.withNote(delivery.note()) : state,
                null);
    }

    /**
     * Refunds the attempt if the call failed during a database outage or a shutdown. Otherwise an outage would use up
     * the attempts of events that have nothing wrong with them.
     */
    Outcome refundedAfterOutageOrStop(Tasks tasks, boolean stopping) {
        if (blame == null || blame.refund() == null) {
            return this;
        }
        return stopping || tasks.hadOutageSince(delivery.outageMark()) ? of(delivery, blame.refund()) : this;
    }

    /**
     * Who failed, and how.
     *
     * @param refund the change to write if the attempt is not counted; null for a permanent failure
     */
    record Blame(
            String subscriber,
            @Nullable Throwable cause,
            @Nullable Change refund) {}
}
