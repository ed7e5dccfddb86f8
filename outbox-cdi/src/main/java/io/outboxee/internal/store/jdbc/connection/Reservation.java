package io.outboxee.internal.store.jdbc.connection;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * One connection that is kept out of its pool, for work that must go on while the pool is exhausted. A server ties a
 * connection to the thread that took it, so one thread holds it and does all the work. After a failure it is of no more use.
 */
public final class Reservation implements AutoCloseable {

    private static final Duration FOR_EVER = Duration.ofNanos(Long.MAX_VALUE);
    private static final Duration WAIT_FOR_RETURN = Duration.ofSeconds(1);

    private final Duration limit;
    private final BlockingQueue<Optional<Request<?>>> requests = new LinkedBlockingQueue<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile boolean closed;

    /** Begins to borrow the connection. The limit is for each piece of work, and for the first it includes the borrowing. */
    Reservation(Connector connector, Executor executor, Duration limit) {
        this.limit = limit;
        executor.execute(() -> {
            try {
                ended.complete(connector.run(limit, FOR_EVER, this::serve));
            } catch (SQLException | RuntimeException | Error failure) {
                ended.completeExceptionally(failure);
            }
        });
    }

    /** Each statement of the work commits by itself. If this throws, the connection goes back to its pool. */
    public <T> T run(SqlFunction<Loan, T> work) throws SQLException {
        Request<T> request = new Request<>(work, new CompletableFuture<>());
        requests.add(Optional.of(request));
        try {
            CompletableFuture.anyOf(request.result(), ended).get(limit.toNanos(), TimeUnit.NANOSECONDS);
            if (request.result().isDone()) {
                return request.result().join();
            }
            throw new SQLException("The reserved connection has gone back to its pool");
        } catch (ExecutionException failed) {
            throw Connector.rethrown(Objects.requireNonNull(failed.getCause()));
        } catch (TimeoutException silent) {
            release();
            throw Connector.timedOut("The reserved connection did not answer", "08001", limit);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            release();
            throw new SQLException("Interrupted while waiting for the database", e);
        }
    }

    public boolean isUsable() {
        return !closed && !ended.isDone();
    }

    /** Waits a moment for the connection to be back, so that an application that is undeployed leaves none behind. */
    @Override
    public void close() {
        release();
        try {
            ended.get(WAIT_FOR_RETURN.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException broken) {
            // It is back already, or will be once its last statement has timed out.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void release() {
        closed = true;
        requests.add(Optional.empty());
    }

    private boolean serve(Loan loan) throws SQLException {
        loan.setAutoCommit(true);
        if (!loan.connection().isValid((int) Math.max(1, limit.toSeconds()))) {
            loan.connection().abort(Runnable::run);
            throw new SQLException("The pool lent a connection that does not answer", "08006");
        }
        loan.confirm();
        try {
            for (Optional<Request<?>> next = requests.take(); next.isPresent() && !closed; next = requests.take()) {
                next.get().runOn(loan);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return true;
    }

    private record Request<T>(SqlFunction<Loan, T> work, CompletableFuture<T> result) {
        void runOn(Loan loan) throws SQLException {
            result.complete(work.run(loan));
        }
    }
}
