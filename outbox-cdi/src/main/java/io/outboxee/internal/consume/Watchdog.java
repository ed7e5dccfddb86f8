package io.outboxee.internal.consume;

import io.outboxee.internal.log.LogText;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Logs one warning when a stall has lasted too long, gives the health check its reason, and logs the recovery. */
final class Watchdog {
    private static final System.Logger LOG = System.getLogger(Watchdog.class.getName());
    private static final int MAX_REASON = 2000;

    private final String subject;
    private final Duration patience;
    private boolean stalled;

    /** The subject begins a sentence, such as "The outbox on jdbc/shop". */
    Watchdog(String subject, Duration patience) {
        this.subject = subject;
        this.patience = patience;
    }

    /** The reason, if one of these has lasted long enough. Causes are listed before their effects, and the first wins. */
    Optional<String> check(List<Stall> stalls, Instant now) {
        Optional<String> reason = stalls.stream()
                .filter(stall -> !now.isBefore(stall.since().plus(patience)))
                .findFirst()
                .map(stall -> "Since " + stall.since() + ": " + LogText.oneLine(stall.reason(), MAX_REASON));
        if (reason.isPresent() && !stalled) {
            LOG.log(Level.WARNING, subject + " is stalled. " + reason.get());
        } else if (reason.isEmpty() && stalled) {
            LOG.log(Level.INFO, subject + " is moving again");
        }
        stalled = reason.isPresent();
        return reason;
    }
}
