package io.outboxee.internal.admin;

import io.outboxee.internal.store.Work;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Shares one background read among all callers, and caches its result. The read must have a time limit of its own. */
public final class SharedRead<T> {

    private final Work<T> read;
    private final UnaryOperator<Duration> validFor;
    private final Executor executor;
    private final Clock clock;
    private @Nullable Run latest;

    /** The function is given how long a read took, and returns how much longer its result stays valid. */
    public SharedRead(Work<T> read, UnaryOperator<Duration> validFor, Executor executor, Clock clock) {
        this.read = read;
        this.validFor = validFor;
        this.executor = executor;
        this.clock = clock;
    }

    /** Starts a read, unless one is under way or recent enough. */
    public synchronized Run current() {
        if (latest == null || latest.isStale()) {
            latest = new Run();
            try {
                executor.execute(latest);
            } catch (RejectedExecutionException stopped) {
                latest.result.completeExceptionally(new SQLException("The outbox has stopped"));
            }
        }
        return latest;
    }

    /** One read. */
    public final class Run implements Runnable {

        private final Instant started = clock.instant();
        private final CompletableFuture<T> result = new CompletableFuture<>();
        private volatile Duration took = Duration.ZERO;

        @Override
        public void run() {
            try {
                result.complete(timed());
            } catch (SQLException | RuntimeException | Error failure) {
                result.completeExceptionally(failure);
            }
        }

        /** Waits for the result, until at most this long after the read began. */
        public T await(Duration patience) throws ExecutionException, TimeoutException {
            try {
                return result.get(patience.minus(age()).toMillis(), TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new ExecutionException(e);
            }
        }

        private T timed() throws SQLException {
            try {
                return read.run();
            } finally {
                took = age();
            }
        }

        private boolean isStale() {
            return result.isDone() && age().compareTo(took.plus(validFor.apply(took))) >= 0;
        }

        // The clock may have been set back.
        private Duration age() {
            return Duration.between(started, clock.instant()).abs();
        }
    }
}
