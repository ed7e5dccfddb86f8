package io.outboxee.internal.store.jdbc.connection;

import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Runs work on a pooled connection, and returns in time even if the pool or the connection never answers.
 *
 * <p>No JDBC call can be interrupted, so the caller only waits. Another thread borrows the connection, does the work
 * and returns it, because a server ties a connection to the thread that took it. A pool may hold many connections that
 * were dropped without notice. So if a connection gives no first answer, the work also starts on another, and continues
 * on whichever answers first. {@link ExtraTries} decides when.
 */
public final class Connector {

    /** No more threads than this wait for one pool, and only the first half of them may be second tries. */
    static final int MAX_THREADS = 256;

    private static final long BETWEEN_CHECKS = TimeUnit.MILLISECONDS.toNanos(100);

    private final DataSource dataSource;
    private final Executor executor;
    private final AtomicInteger threads = new AtomicInteger();
    private final ExtraTries extraTries = new ExtraTries();

    /** The executor must start each task at once, outside any transaction. One that runs it in place sets no limit. */
    public Connector(DataSource dataSource, Executor executor) {
        this.dataSource = dataSource;
        this.executor = executor;
    }

    /**
     * Until it calls {@link Loan#confirm}, the work may be running on several connections.
     *
     * @param toAnswer the limit for getting that far, and for each later wait for the server
     * @param toFinish the limit for all of it
     * @throws SQLTimeoutException at either limit. No further statement is sent, but one under way may yet commit.
     */
    public <T> T run(Duration toAnswer, Duration toFinish, SqlFunction<Loan, T> work) throws SQLException {
        Call<T> call = new Call<>(work, toAnswer);
        try {
            return call.await(toFinish);
        } catch (ExecutionException failed) {
            throw rethrown(Objects.requireNonNull(failed.getCause()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("Interrupted while waiting for the database", e);
        } finally {
            call.over = true;
        }
    }

    /** Begins to borrow a connection that is kept. An executor that runs its tasks in place would never return from this. */
    public Reservation reserve(Duration toAnswer) {
        return new Reservation(this, executor, toAnswer);
    }

    static SQLException rethrown(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure instanceof RuntimeException unchecked) {
            throw unchecked;
        }
        return (SQLException) failure;
    }

    static SQLTimeoutException timedOut(String what, String state, Duration limit) {
        return new SQLTimeoutException(what + " within " + limit.toMillis() + " ms", state);
    }

    private final class Call<T> {

        private final SqlFunction<Loan, T> work;
        private final Duration toAnswer;
        private final CompletableFuture<T> result = new CompletableFuture<>();
        private final AtomicReference<@Nullable Try> confirmed = new AtomicReference<>();
        private volatile boolean over;

        Call(SqlFunction<Loan, T> work, Duration toAnswer) {
            this.work = work;
            this.toAnswer = toAnswer;
        }

        T await(Duration toFinish) throws SQLException, ExecutionException, InterruptedException {
            long began = System.nanoTime();
            Try latest = start(false);
            long wait = Math.min(extraTries.patience(), toAnswer.toNanos() / 2);
            while (true) {
                try {
                    return result.get(wait, TimeUnit.NANOSECONDS);
                } catch (TimeoutException notYet) {
                    boolean answered = confirmed.get() != null;
                    Duration limit = answered ? toFinish : toAnswer;
                    long left = limit.toNanos() - (System.nanoTime() - began);
                    if (left <= 0) {
                        throw answered
                                ? timedOut("The database did not finish", "HYT00", limit)
                                : timedOut("No connection answered", "08001", limit);
                    }
                    if (!answered
                            && latest.waitsForNetwork()
                            && threads.get() < MAX_THREADS / 2
                            && extraTries.mayStart(System.nanoTime() - latest.since)) {
                        latest = start(true);
                    }
                    wait = answered ? left : Math.min(left, BETWEEN_CHECKS);
                }
            }
        }

        private Try start(boolean isExtra) throws SQLException {
            Try next = new Try(isExtra);
            try {
                if (threads.incrementAndGet() > MAX_THREADS) {
                    throw new RejectedExecutionException(MAX_THREADS + " threads already wait for this data source");
                }
                executor.execute(next);
                return next;
            } catch (RejectedExecutionException refused) {
                threads.decrementAndGet();
                throw new SQLException("The outbox has no thread for its SQL", refused);
            }
        }

        /** The work on one connection. */
        private final class Try implements Runnable, Loan.Permit {

            private final boolean isExtra;
            private volatile @Nullable Thread thread;

            /** When it began to wait for the pool, and then when it got its connection. */
            private volatile long since = System.nanoTime();

            private boolean hasAnswered;

            Try(boolean isExtra) {
                this.isExtra = isExtra;
            }

            @Override
            public void run() {
                thread = Thread.currentThread();
                try {
                    T value = borrowAndWork();
                    if (acquire()) {
                        result.complete(value);
                    }
                } catch (SQLException | RuntimeException | Error failure) {
                    if (becomeTheOnlyOne()) {
                        result.completeExceptionally(failure);
                    }
                } finally {
                    threads.decrementAndGet();
                }
            }

            private T borrowAndWork() throws SQLException {
                try (Loan loan = new Loan(dataSource.getConnection(), this)) {
                    since = System.nanoTime();
                    loan.limitWaits(toAnswer);
                    return work.run(loan);
                }
            }

            // A thread that reads a socket counts as runnable. One that queues for a busy pool does not, and another
            // try would only queue behind it.
            boolean waitsForNetwork() {
                Thread running = thread;
                return running != null && running.getState() == Thread.State.RUNNABLE;
            }

            @Override
            public boolean acquire() {
                if (!hasAnswered) {
                    hasAnswered = true;
                    extraTries.answered(System.nanoTime() - since, isExtra);
                }
                return becomeTheOnlyOne();
            }

            private boolean becomeTheOnlyOne() {
                confirmed.compareAndSet(null, this);
                return !isRevoked();
            }

            @Override
            public boolean isRevoked() {
                Try winner = confirmed.get();
                return over || (winner != null && !winner.equals(this));
            }
        }
    }
}
