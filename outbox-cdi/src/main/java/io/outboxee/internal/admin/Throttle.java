package io.outboxee.internal.admin;

import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Pauses between the batches of bulk work for as long as the last one took, so that writers are not starved. */
final class Throttle {

    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(500);

    private long batchStart = System.nanoTime();

    /** Throws {@link CancellationException} if the thread has been interrupted. */
    void pause() {
        rest(Math.min(System.nanoTime() - batchStart, LONGEST_PAUSE));
        batchStart = System.nanoTime();
    }

    /** The same for a given time. */
    static void rest(long nanos) {
        LockSupport.parkNanos(nanos);
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("Interrupted between two steps; the earlier ones have committed");
        }
    }
}
