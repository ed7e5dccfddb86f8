package io.outboxee.internal.engine;

import io.outboxee.internal.store.SchemaMismatch;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Prepares the tables in the background, again and again until that has worked. Nothing is claimed or written before.
 * On a server, a proof that the data source is fit must then pass as well.
 */
public final class SchemaGate {

    // Longer than the longest pause between two tries.
    private static final Duration WRITER_WAIT = Duration.ofSeconds(6);

    private final Outage.Job preparation;
    private final Outage outage;
    private final Runnable opened;
    private final Outage.Step step;
    private final Loop loop;
    private final CountDownLatch firstTry = new CountDownLatch(1);
    private final CountDownLatch open = new CountDownLatch(1);
    private volatile @Nullable Proof proof;
    private volatile boolean prepared;
    private volatile @Nullable SchemaMismatch mismatch;

    SchemaGate(Outage.Job preparation, Outage outage, Executor executor, Runnable opened) {
        this.preparation = preparation;
        this.outage = outage;
        this.opened = opened;
        step = outage.step("preparing the tables");
        loop = new Loop(executor, this::round);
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
                            + Objects.requireNonNullElse(outage.error(), "those have not finished"));
        }
    }

    Optional<Stall> stall() {
        return isOpen() ? Optional.empty() : step.stall();
    }

    boolean isOpen() {
        return open.getCount() == 0;
    }

    boolean isIdle() {
        return loop.isIdle();
    }

    void tick(Instant now) {
        if (step.mayTry(now) && loop.isIdle()) {
            step.request(loop);
        }
    }

    boolean await(Duration wait) {
        if (!opensWithin(firstTry, wait)) {
            return false;
        }
        // The proof runs on the deploying thread: until the deployment is over, a server keeps others from session
        // beans.
        if (prepared && !isOpen()) {
            prove();
        }
        SchemaMismatch found = mismatch;
        if (found != null) {
            throw found;
        }
        return isOpen();
    }

    private void round() {
        if (!prepared) {
            prepared = attempt(preparation);
            if (prepared && proof == null) {
                open();
            }
            firstTry.countDown();
        } else if (isOpen()) {
            step.skip();
        } else {
            prove();
        }
    }

    private void prove() {
        if (attempt(Objects.requireNonNull(proof)::run)) {
            open();
        }
    }

    private void open() {
        open.countDown();
        opened.run();
    }

    private boolean attempt(Outage.Job job) {
        return step.run(() -> {
            try {
                job.run();
                mismatch = null;
            } catch (SchemaMismatch unfit) {
                mismatch = unfit;
                throw unfit;
            }
        });
    }

    private static boolean opensWithin(CountDownLatch latch, Duration wait) {
        try {
            return latch.await(wait.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Throws {@link SchemaMismatch} if it fails, and anything else if it could not be made. */
    public interface Proof {
        void run() throws SQLException;
    }
}
