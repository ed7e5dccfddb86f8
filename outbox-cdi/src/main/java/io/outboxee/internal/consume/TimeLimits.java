package io.outboxee.internal.consume;

import io.outboxee.internal.config.EngineSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How long a call may take.
 *
 * @param timeout when it is interrupted; null for never
 * @param allowance for how long its rows' leases are renewed
 */
record TimeLimits(@Nullable Duration timeout, Duration allowance) {
    /** How long an interrupted call has to return before its worker is replaced. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    static TimeLimits ofListeners(EngineSettings settings) {
        return of(settings.timeout(), settings);
    }

    /** The relay has one worker, so a send that hangs is given up even with no time-out set. */
    static TimeLimits ofRelay(EngineSettings settings) {
        return of(Objects.requireNonNullElse(settings.timeout(), settings.lease()), settings);
    }

    /** How long a send may go unanswered before it counts as a broker outage. */
    static Duration sendDeadline(EngineSettings settings) {
        Duration halfALease = settings.lease().dividedBy(2);
        return Collections.min(
                List.of(halfALease, settings.stallAfter(), Objects.requireNonNullElse(settings.timeout(), halfALease)));
    }

    private static TimeLimits of(@Nullable Duration timeout, EngineSettings settings) {
        return new TimeLimits(
                timeout,
                timeout == null ? settings.lease() : Collections.max(List.of(settings.lease(), timeout.plus(GRACE))));
    }

    boolean isTimedOut(Call call, Instant now) {
        return timeout != null && call.hasRunFor(timeout, now);
    }

    boolean ignoresInterrupt(Call call, Instant now) {
        return timeout != null && call.hasRunFor(timeout.plus(GRACE), now);
    }

    boolean isOverdue(Call call, Instant now) {
        return call.hasRunFor(allowance, now);
    }

    String describeTimeout() {
        return "timed out after " + Objects.requireNonNull(timeout).toMillis() + " ms";
    }
}
