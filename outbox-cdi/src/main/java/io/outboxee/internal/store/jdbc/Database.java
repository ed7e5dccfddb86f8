package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.config.TableName;
import io.outboxee.internal.store.jdbc.connection.Connector;
import io.outboxee.internal.store.jdbc.connection.Loan;
import io.outboxee.internal.store.jdbc.connection.SqlFunction;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Feature;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One table of one data source, and the transactions in which statements about it run. */
public final class Database {

    private static final int TRIES_ON_CONFLICT = 5;
    private static final long TURN_WAIT_MILLIS = 100;
    // A short limit, because the caller may hold the pool's last connection, and would then wait for itself.
    private static final Duration LOOKUP_TIMEOUT = Duration.ofSeconds(5);

    private final Source source;
    private final TableName table;

    private final Duration limit;

    /** Touches no database. The executor is the {@link Connector}'s. */
    public Database(DataSource dataSource, TableName table, Duration timeout, Clock clock, Executor executor) {
        this(new Source(dataSource, new Connector(dataSource, executor), table, timeout, clock), table, timeout);
    }

    private Database(Source source, TableName table, Duration limit) {
        this.source = source;
        this.table = table;
        this.limit = limit;
    }

    /** Another table of the same data source. */
    public Database on(TableName other) {
        return new Database(source, other, limit);
    }

    /** Raises the time limit, for long work. Getting a connection keeps the usual limit. */
    public Database allowing(Duration atLeast) {
        return atLeast.compareTo(limit) > 0 ? new Database(source, table, atLeast) : this;
    }

    /** Lowers the time limit, for work that is better retried than waited for. */
    public Database within(Duration atMost) {
        return atMost.compareTo(limit) < 0 ? new Database(source, table, atMost) : this;
    }

    public TableName table() {
        return table;
    }

    Connector connector() {
        return source.connector;
    }

    Duration limit() {
        return limit;
    }

    /** When the database last answered on any connection of this data source that we used. */
    Instant lastAnswer() {
        return source.lastAnswer;
    }

    /** Records that the database has just answered, and returns the argument. */
    <T> T answered(T result) {
        source.lastAnswer = source.clock.instant();
        return result;
    }

    public Server server() throws SQLException {
        return known().server();
    }

    public Dialect dialect() throws SQLException {
        return known().dialect();
    }

    public boolean failedAs(Dialect.Failure kind, SQLException failure) {
        Known server = source.known;
        return server != null && server.dialect().classify(failure) == kind;
    }

    void shareConnections(Supplier<Optional<Object>> heldByJpa) {
        source.heldByJpa = heldByJpa;
    }

    /** Works inside whatever transaction the data source has enlisted the connection in, and leaves it open. */
    <T> T inCallersTransaction(SqlFunction<Session, T> work) throws SQLException {
        try (Loan loan =
                Loan.from(source.dataSource, (Connection) source.heldByJpa.get().orElse(null))) {
            // This happens only before the tables have been prepared. They are located on a connection of our own,
            // because the caller's may have switched to another schema.
            if (!source.locations.areKnown()
                    && !known(loan).dialect().lacks(Syntax.LOCATE)
                    && !within(LOOKUP_TIMEOUT)
                            .inOwnTransaction(own -> own.locations().areKnown())) {
                throw new SQLException("There is no table " + source.outbox, "42S02");
            }
            return answered(work.run(session(loan)));
        }
    }

    /** For a statement that cannot run in a transaction. */
    public <T> T withAutoCommit(SqlFunction<Session, T> work) throws SQLException {
        return run(loan -> {
            loan.setAutoCommit(true);
            return work.run(confirmed(loan));
        });
    }

    /**
     * Works on another thread, within the time limit, in a READ COMMITTED transaction of its own; again if it loses a
     * deadlock. On SQLite each statement commits by itself, so the work must be safe to stop after any statement and to
     * run twice.
     */
    public <T> T inOwnTransaction(SqlFunction<Session, T> work) throws SQLException {
        long began = System.nanoTime();
        Duration left = limit;
        for (int tries = 1; ; tries++) {
            try {
                return within(left).onceInOwnTransaction(work);
            } catch (SQLException failure) {
                left = limit.minusNanos(System.nanoTime() - began);
                if (tries == TRIES_ON_CONFLICT
                        || left.toMillis() <= 0
                        || !failedAs(Dialect.Failure.CONFLICT, failure)) {
                    throw failure;
                }
            }
        }
    }

    public <T> T onceInOwnTransaction(SqlFunction<Session, T> work) throws SQLException {
        boolean hasTurn = awaitTurn();
        try {
            return run(loan -> transact(loan, work));
        } finally {
            if (hasTurn) {
                source.turn.unlock();
            }
        }
    }

    private <T> T run(SqlFunction<Loan, T> work) throws SQLException {
        return source.connector.run(isLong() ? source.timeout : limit, limit, work);
    }

    private boolean isLong() {
        return limit.compareTo(source.timeout) > 0;
    }

    // On SQLite our threads take turns, or they would sleep on its write lock and invalidate each other's page caches.
    // This is only an optimisation: a thread that waits too long goes ahead anyway.
    private boolean awaitTurn() {
        Known server = source.known;
        try {
            return server != null
                    && server.dialect().has(Feature.ONE_WRITER)
                    && source.turn.tryLock(TURN_WAIT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private <T> T transact(Loan loan, SqlFunction<Session, T> work) throws SQLException {
        if (known(loan).dialect().has(Feature.ONE_WRITER)) {
            loan.setAutoCommit(true);
            return answered(work.run(confirmed(loan)));
        }
        begin(session(loan));
        T result = work.run(answered(confirmed(loan)));
        session(loan).commit();
        return result;
    }

    Session confirmed(Loan loan) throws SQLException {
        loan.confirm();
        if (isLong()) {
            loan.limitWaits(limit);
        }
        if (!source.locations.areKnown()) {
            source.found(
                    Locations.find(new Session(loan, known(loan).dialect(), Locations.UNKNOWN, source.outbox, null)));
        }
        return session(loan);
    }

    private Session session(Loan loan) throws SQLException {
        Locations locations = source.locations;
        return new Session(loan, known(loan).dialect(), locations, locations.of(table), null);
    }

    /**
     * Begins a READ COMMITTED transaction. The server must answer on either path, which shows that the connection is
     * alive.
     */
    private void begin(Session session) throws SQLException {
        Sql begin = session.dialect().sql(Syntax.BEGIN);
        if (!begin.text().isEmpty()) {
            session.loan().begin();
            session.execute(begin);
        } else if (session.connection().isValid(Math.toIntExact(source.timeout.toSeconds()))) {
            session.loan().setIsolation(Connection.TRANSACTION_READ_COMMITTED);
            session.loan().begin();
        } else {
            session.connection().abort(Runnable::run);
            throw new SQLException("The pool lent a connection that does not answer", "08006");
        }
    }

    private Known known() throws SQLException {
        Known server = source.known;
        return server == null ? run(this::known) : server;
    }

    private Known known(Loan loan) throws SQLException {
        Known server = source.known;
        if (server == null) {
            Server found = Server.behind(loan.connection());
            server = new Known(found, Dialect.of(found, loan.connection()));
            source.known = server;
        }
        return server;
    }

    /** What the tables of one data source share. */
    private static final class Source {

        final DataSource dataSource;
        final Connector connector;
        final TableName outbox;
        final Duration timeout;
        final Clock clock;
        final Lock turn = new ReentrantLock();
        volatile Supplier<Optional<Object>> heldByJpa = Optional::empty;
        volatile Instant lastAnswer = Instant.EPOCH;
        volatile @Nullable Known known;
        volatile Locations locations = Locations.UNKNOWN;

        Source(DataSource dataSource, Connector connector, TableName outbox, Duration timeout, Clock clock) {
            this.clock = clock;
            this.outbox = outbox;
            this.dataSource = dataSource;
            this.connector = connector;
            this.timeout = timeout;
        }

        synchronized void found(Locations found) {
            if (!locations.areKnown()) {
                locations = found;
            }
        }
    }

    private record Known(Server server, Dialect dialect) {}
}
