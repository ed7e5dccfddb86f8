package io.outboxee.internal.store.jdbc.connection;

import java.util.concurrent.TimeUnit;

/**
 * Decides when work that has had no first answer may try a further connection. A connection that died in silence and a slow
 * database look alike at first, but further tries only help with the former, and with the latter they would empty the pool.
 * So all work on a data source shares one pause between further tries. It grows until such a try is answered promptly. And
 * once a connection has answered late, the database is known to be slow, and work waits twice that long before it tries another.
 */
final class ExtraTries {

    private static final long FIRST_ANSWER = TimeUnit.SECONDS.toNanos(1);
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(1);

    private long pause = SHORTEST_PAUSE;
    private long lastStarted = System.nanoTime() - LONGEST_PAUSE;
    private volatile long slowAnswer;

    /** How long to wait for the first connection's answer before trying another, in nanoseconds. */
    long patience() {
        return Math.max(FIRST_ANSWER, 2 * slowAnswer);
    }

    /** Whether one may start now, given for how many nanoseconds the work's latest try has been silent. */
    synchronized boolean mayStart(long silentFor) {
        long now = System.nanoTime();
        if (now - lastStarted < pause || silentFor < 2 * slowAnswer) {
            return false;
        }
        pause = Math.min(2 * pause, LONGEST_PAUSE);
        lastStarted = now;
        return true;
    }

    /** Takes note that a connection has given its first answer, so many nanoseconds after it was borrowed. */
    void answered(long after, boolean wasExtra) {
        // One prompt answer does not prove that the database has recovered, but a few do.
        slowAnswer = Math.max(after, slowAnswer / 2);
        if (wasExtra && after < SHORTEST_PAUSE) {
            synchronized (this) {
                pause = SHORTEST_PAUSE;
            }
        }
    }
}
