package io.outboxee.internal.consume;

import io.outboxee.internal.store.SchemaMismatch;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Prepares the tables in the background, and retries until that works. Nothing is claimed or written before. On a
 * server, a check of the data source, the {@link Proof}, must pass as well.
 */
public final class SchemaGate {

    // Longer than the longest pause between two tries.
    private static final Duration WRITER_WAIT = Duration.ofSeconds(6);

    private final Task.Job preparation;
    private final Task.Job registration;
    private final Tasks tasks;
    private final Runnable opened;
    private final Task task;
    private final CountDownLatch firstTry = new CountDownLatch(1);
    private final CountDownLatch open = new CountDownLatch(1);
    private volatile @Nullable Proof proof;
    private volatile boolean prepared;
    private volatile boolean passed;
    private volatile @Nullable SchemaMismatch mismatch;

    /** The registration comes last, so that a node which is refused leaves no trace in the registry. */
    SchemaGate(Task.Job preparation, Task.Job registration, Tasks tasks, Runnable opened) {
        this.preparation = preparation;
        this.registration = registration;
        this.tasks = tasks;
        this.opened = opened;
        task = tasks.add("preparing the tables", this::round)
                .every(() -> passed ? Optional.empty() : Optional.of(Duration.ZERO))
                .then(this::afterRound);
    }

    /** Call it before the first tick. */
    public void require(Proof proof) {
        this.proof = proof;
    }

    /** Lets a writer pass. While the gate is closed, it waits a few seconds and then throws with the reason. */
    public void pass() throws SQLException {
        if (!isOpen() && (mismatch != null || !opensWithin(open, WRITER_WAIT))) {
            throw new SQLException(
                    "Nothing is written before the outbox's tables and data source have passed their checks: "
                            + Objects.requireNonNullElse(tasks.error(), "those have not finished"));
        }
    }

    Optional<Stall> stall() {
        return isOpen() ? Optional.empty() : task.stall();
    }

    boolean isOpen() {
        return open.getCount() == 0;
    }

    boolean isIdle() {
        return task.isIdle();
    }

    void tick(Instant now) {
        task.tick(now);
    }

    boolean await(Duration wait) {
        if (!opensWithin(firstTry, wait)) {
            return false;
        }
        // The check runs on the deploying thread, because a server lets no other thread call session beans until the
        // deployment is over.
        if (prepared && !isOpen()) {
            task.runHere();
        }
        SchemaMismatch found = mismatch;
        if (found != null) {
            throw found;
        }
        return isOpen();
    }

    private void round() throws Exception {
        Proof required = proof;
        try {
            if (!prepared) {
                preparation.run();
                prepared = true;
                if (required != null) {
                    mismatch = null;
                    return;
                }
            }
            if (!passed) {
                if (required != null) {
                    required.run();
                }
                registration.run();
                passed = true;
            }
            mismatch = null;
        } catch (SchemaMismatch unfit) {
            mismatch = unfit;
            throw unfit;
        }
    }

    private void afterRound() {
        if (passed && !isOpen()) {
            open.countDown();
            opened.run();
        }
        firstTry.countDown();
    }

    private static boolean opensWithin(CountDownLatch latch, Duration wait) {
        try {
            return latch.await(wait.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /**
     * A check of the data source. It throws {@link SchemaMismatch} if that is unfit, and anything else if it could not
     * run.
     */
    public interface Proof {
        void run() throws SQLException;
    }
}
