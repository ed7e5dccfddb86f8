package io.outboxee.internal.consume;

import io.outboxee.internal.log.LogText;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One worker's job: a batch for a subscriber, or a notice for the application's observers. */
final class Call {
    final Instant started;
    final List<Delivery> deliveries;
    final @Nullable Subscriber subscriber;
    final @Nullable Runnable notice;
    final CallThread thread = new CallThread();
    final CommitGuard guard = new CommitGuard();
    /** Whether it is the first call for a row that was taken over. Its attempt is counted before it begins. */
    final boolean countsAhead;

    /** It has passed its time limit, and was interrupted. */
    boolean timedOut;
    /** Another worker has taken its place. */
    boolean replaced;
    /** Its rows have gone on without it, and its answers will be ignored. */
    boolean abandoned;
    /** Its time-out has been written to its row or, for a send, reported as a broker outage. */
    boolean reported;

    private Call(
            Instant started, List<Delivery> deliveries, @Nullable Subscriber subscriber, @Nullable Runnable notice) {
        this.started = started;
        this.deliveries = deliveries;
        this.subscriber = subscriber;
        this.notice = notice;
        countsAhead = !deliveries.isEmpty()
                && deliveries.get(0).isTakenOver()
                && !deliveries.get(0).hasBegun();
    }

    static Call of(List<Delivery> batch, Instant now) {
        return new Call(now, batch, batch.get(0).next(), null);
    }

    static Call of(Runnable notice, Instant now) {
        return new Call(now, List.of(), null, notice);
    }

    /** Whether the row at this index follows an earlier row of its key in the batch. */
    boolean isFollower(int index) {
        return index > 0 && deliveries.get(index).keyQueue.equals(deliveries.get(index - 1).keyQueue);
    }

    boolean isSend() {
        return subscriber != null && subscriber.isRemote();
    }

    boolean isBatch() {
        return deliveries.size() > 1;
    }

    boolean hasRunFor(Duration time, Instant now) {
        return !now.isBefore(started.plus(time));
    }

    /** Who is being called, for a message. */
    String callee() {
        return subscriber == null ? "an observer of EventFailed" : LogText.quote(subscriber.id());
    }
}
