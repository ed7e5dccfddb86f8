package io.outboxee.internal.consume;

import io.outboxee.internal.log.LogText;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tracks an outage of the relay's broker. A downstream has no health check, so the relay pauses and then tries a real
 * batch, with a longer pause after each failure.
 */
final class BrokerOutage {
    private static final System.Logger LOG = System.getLogger(BrokerOutage.class.getName());
    private static final Backoff PAUSES = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(10));

    /**
     * A broker outage is forgotten if there is nothing to send for this long after a pause. Another node has then sent
     * the events, or an operator has discarded them.
     */
    private static final Duration FORGET_AFTER = RetryPolicy.LONGEST_WAIT_FOR_BROKER.plusSeconds(5);

    private static final int MAX_REASON = 1000;

    private @Nullable Stall outage;
    private Delay pause = Delay.NONE;
    private int failedSends;

    Optional<Stall> outage() {
        return Optional.ofNullable(outage);
    }

    boolean isPausing(Instant now) {
        return !pause.isOver(now);
    }

    /** Records the results of a send. The broker counts as down if it has answered for none of the events. */
    void sent(List<CallResult> results, Instant now) {
        if (results.stream().anyMatch(BrokerOutage::isAnswer)) {
            end("The relay's broker is back");
        } else {
            results.stream()
                    .filter(CallResult.Unavailable.class::isInstance)
                    .findFirst()
                    .ifPresent(first -> down(((CallResult.Unavailable) first).reason(), now, now));
        }
    }

    private static boolean isAnswer(CallResult result) {
        return result instanceof CallResult.Delivered
                || result instanceof CallResult.Deferred
                || (result instanceof CallResult.Failed refused && refused.cause() == null);
    }

    void down(String reason, Instant since, Instant now) {
        String line = LogText.oneLine(reason, MAX_REASON);
        if (outage == null) {
            LOG.log(
                    Level.WARNING,
                    "The relay's broker is unavailable; events wait for it and spend no attempts: " + line);
        }
        outage = new Stall(outage == null ? since : outage.since(), line);
        pause = Delay.of(now, PAUSES.delay(++failedSends));
    }

    /** Call it while no send is in progress. */
    void forgetIfIdle(Instant now) {
        if (outage != null && now.isAfter(pause.end().plus(FORGET_AFTER))) {
            end("No event waits for the relay's broker any more");
        }
    }

    private void end(String news) {
        if (outage != null) {
            LOG.log(Level.INFO, news);
            outage = null;
            pause = Delay.NONE;
            failedSends = 0;
        }
    }
}
