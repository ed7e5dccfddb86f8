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

/** A read that runs in the background, one at a time, and serves all who ask until it is due again. It must end. */
public final class SharedRead<T> {

    private final Work<T> read;
    private final UnaryOperator<Duration> rest;
    private final Executor executor;
    private final Clock clock;
    private @Nullable Run latest;

    /** {@code rest} is given how long a read took, and tells how much longer its result will do. */
    public SharedRead(Work<T> read, UnaryOperator<Duration> rest, Executor executor, Clock clock) {
        this.read = read;
        this.rest = rest;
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

        /** Waits until the read is so old. */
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
            return result.isDone() && age().compareTo(took.plus(rest.apply(took))) >= 0;
        }

        // The clock may have been set back.
        private Duration age() {
            return Duration.between(started, clock.instant()).abs();
        }
    }
}
