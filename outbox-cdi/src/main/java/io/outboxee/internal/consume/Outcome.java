package io.outboxee.internal.consume;

import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.Status;
import org.jspecify.annotations.Nullable;

/**
 * What one subscription has made of an event.
 *
 * @param blame the subscriber's failure that spends an attempt, if there was one
 */
record Outcome(Delivery delivery, Change change, @Nullable Blame blame) {
    static Outcome of(Delivery delivery, Change change) {
        return new Outcome(delivery, change, null);
    }

    /** For a row that goes back behind its key's head. A batch may have taken it to some of its subscribers. */
    static Outcome ofFollower(Delivery follower) {
        return of(follower, follower.hasAnswers() ? Change.HAND_BACK.withNote(follower.note()) : Change.HAND_BACK);
    }

    boolean isPublished() {
        return change.status() == Status.PUBLISHED;
    }

    /** For a row that other subscriptions share: the copy that carries this on. */
    Copy asCopy(long sourceId) {
        Change state = change.attempts() == null ? change.withAttempts(delivery.attempts) : change;
        return new Copy(
                sourceId,
                delivery.subscription.name,
                change.note() == null ? state.withNote(delivery.note()) : state,
                null);
    }

    /** A subscriber that failed while we too were in trouble is not to blame. */
    Outcome excusedIf(Tasks tasks, boolean stopping) {
        if (blame == null || blame.excuse() == null) {
            return this;
        }
        return stopping || tasks.hadOutageSince(delivery.outageMark()) ? of(delivery, blame.excuse()) : this;
    }

    /**
     * Who failed, and how.
     *
     * @param excuse the change without the attempt; null for a permanent failure
     */
    record Blame(
            String subscriber,
            @Nullable Throwable cause,
            @Nullable Change excuse) {}
}
