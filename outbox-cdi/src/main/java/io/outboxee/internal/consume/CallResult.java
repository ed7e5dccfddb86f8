package io.outboxee.internal.consume;

import io.outboxee.PermanentFailure;
import io.outboxee.RetryLater;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.Change;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The result of giving one event to one subscriber. */
public sealed interface CallResult {
    CallResult DELIVERED = new Delivered();
    CallResult NOT_TRIED = new NotTried(Integer.MAX_VALUE);

    /** The subscriber has handled the event, and will not get it again. */
    record Delivered() implements CallResult {}

    /** The result for each event of a batch that failed as a whole: it is retried in a batch of half the size. */
    static CallResult split(int batchSize) {
        return new NotTried((batchSize + 1) / 2);
    }

    /**
     * Classifies an exception. The outermost {@link RetryLater} or {@link PermanentFailure} among its causes decides.
     */
    static CallResult thrown(Throwable failure) {
        for (Throwable cause : LogText.causes(failure)) {
            if (cause instanceof RetryLater later) {
                return new Later(later.delay(), String.valueOf(later.getMessage()));
            }
            if (cause instanceof PermanentFailure) {
                break;
            }
        }
        return new Failed(LogText.describe(failure), failure);
    }

    /** It asks for the event again after a delay, which spends no attempt. */
    record Later(Duration delay, String reason) implements CallResult {}

    /** It threw or refused, which spends an attempt. */
    record Failed(String reason, @Nullable Throwable cause) implements CallResult {

        boolean isPermanent() {
            return cause != null && LogText.causes(cause).stream().anyMatch(PermanentFailure.class::isInstance);
        }
    }

    /** It could not be called, through no fault of the event. That spends no attempt. */
    record Fault(String reason) implements CallResult {}

    /** The broker gave no answer. The event waits for it, which spends no attempt. */
    record Unavailable(String reason) implements CallResult {}

    /** The broker is up, but the event's destination cannot take it for now. That spends no attempt either. */
    record Deferred(String reason) implements CallResult {}

    /** The event comes again at once, in a batch of at most this size. */
    record NotTried(int batchLimit) implements CallResult {}

    /** The engine has decided, without a call, that no subscriber gets the row. The row is settled with this change. */
    record Ended(Change change) implements CallResult {}
}
