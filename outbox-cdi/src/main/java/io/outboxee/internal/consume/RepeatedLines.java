package io.outboxee.internal.consume;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/** Bounds the log when very many events fail alike: the first few of each cause are logged, and the rest are counted. */
final class RepeatedLines {
    private static final System.Logger LOG = System.getLogger(Reporter.class.getName());
    private static final Duration PERIOD = Duration.ofMinutes(1);
    private static final int LINES_PER_CAUSE = 10;
    private static final int MOST_CAUSES = 50;
    private static final String OTHER_CAUSES = "have failed or been put off for other causes";

    private final Map<String, Long> counts = new LinkedHashMap<>();
    private Delay period = Delay.NONE;

    /** Whether one more event of this cause may be logged. The cause ends a sentence that begins "Ten more events". */
    synchronized boolean admits(String cause, Instant now) {
        tick(now);
        return counts.merge(
                        counts.size() < MOST_CAUSES || counts.containsKey(cause) ? cause : OTHER_CAUSES, 1L, Long::sum)
                <= LINES_PER_CAUSE;
    }

    synchronized void tick(Instant now) {
        if (period.isOver(now)) {
            flush();
            period = Delay.of(now, PERIOD);
        }
    }

    synchronized void flush() {
        counts.forEach((cause, count) -> {
            if (count > LINES_PER_CAUSE) {
                LOG.log(Level.WARNING, "In the last minute, " + (count - LINES_PER_CAUSE) + " more events " + cause);
            }
        });
        counts.clear();
    }
}
