package io.outboxee.contract;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * A task that can stop halfway and go on later. It has a thread of its own, but that and the thread which resumes it never
 * run at the same time. So the order of all steps follows from the seed alone.
 */
final class SuspendableTask {
    private static final Executor THREADS = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "simulated-task");
        thread.setDaemon(true);
        return thread;
    });

    /** It is not to be resumed before this time. */
    Instant wakeAt = Instant.MIN;

    boolean inCall;
    /** For how long it has been held up in the store since it began, or since its last call. */
    Duration heldUp = Duration.ZERO;

    private final Runnable work;
    private final Semaphore resumed = new Semaphore(0);
    private final Semaphore stopped = new Semaphore(0);
    private boolean started;
    private boolean done;
    private Throwable failure;

    SuspendableTask(Runnable work) {
        this.work = work;
    }

    /** Lets it run until it suspends itself or ends. True if it has ended. */
    boolean resume() {
        if (started) {
            resumed.release();
        } else {
            started = true;
            THREADS.execute(this::run);
        }
        try {
            if (!stopped.tryAcquire(2, TimeUnit.MINUTES)) {
                throw new IllegalStateException("A task waits for a lock that a suspended one holds");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
        if (failure != null) {
            throw new IllegalStateException("A task of the engine threw " + failure, failure);
        }
        return done;
    }

    /** For the task's own thread. */
    void suspendUntil(Instant time) {
        wakeAt = time;
        stopped.release();
        resumed.acquireUninterruptibly();
    }

    private void run() {
        try {
            work.run();
        } catch (RuntimeException | Error thrown) {
            failure = thrown;
        } finally {
            done = true;
            stopped.release();
        }
    }
}
