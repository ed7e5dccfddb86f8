package io.outboxee.internal.engine;

import io.outboxee.internal.log.LogText;
import java.lang.System.Logger.Level;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Whether our own SQL is failing. Logs the first error and the recovery, and spaces out the tries between. */
final class Outage {

    private static final System.Logger LOG = System.getLogger(Outage.class.getName());
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(5));
    private static final long DOWN = -1;

    private final String database;
    private final Clock clock;
    private final Map<Guard, String> failing = new LinkedHashMap<>();
    private long failures;
    private volatile long mark;

    Outage(String database, Clock clock) {
        this.database = LogText.quote(database);
        this.clock = clock;
    }

    /** Each job has its own, so that one job's success does not hide another's failure. */
    Guard guard() {
        return new Guard();
    }

    synchronized @Nullable String error() {
        return failing.values().stream().findFirst().orElse(null);
    }

    /** A moment to give to {@link #happenedSince}. */
    long mark() {
        return mark;
    }

    boolean happenedSince(long earlier) {
        return earlier == DOWN || earlier != mark;
    }

    private synchronized void failed(Guard guard, Throwable failure) {
        String error = LogText.describe(failure);
        if (failing.isEmpty()) {
            LOG.log(Level.WARNING, "The outbox cannot use " + database + " and will keep trying: " + error);
            LOG.log(Level.DEBUG, "Where it failed", LogText.withoutMessages(failure));
        }
        failing.put(guard, error);
        failures++;
        mark = DOWN;
    }

    private synchronized void recovered(Guard guard) {
        failing.remove(guard);
        if (failing.isEmpty()) {
            mark = failures;
            LOG.log(Level.INFO, "The outbox can use " + database + " again");
        }
    }

    interface Job {
        void run() throws Exception;
    }

    /** Runs the rounds of one job, one at a time. */
    final class Guard {

        private volatile Pause pause = Pause.NONE;
        private int streak;

        boolean mayTry(Instant now) {
            return pause.isOver(now);
        }

        boolean isFailing() {
            return !pause.equals(Pause.NONE);
        }

        /** Nothing that the job throws ends its loop. */
        boolean run(Job job) {
            try {
                job.run();
            } catch (Exception | Error failure) {
                streak++;
                pause = Pause.of(Instant.ofEpochMilli(clock.millis()), BACKOFF.delay(streak));
                failed(this, failure);
                return false;
            }
            if (streak > 0) {
                streak = 0;
                pause = Pause.NONE;
                recovered(this);
            }
            return true;
        }
    }
}
