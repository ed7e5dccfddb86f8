package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.config.TableName;
import io.outboxee.internal.store.jdbc.connection.Loan;
import io.outboxee.internal.store.jdbc.dialect.Feature;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.UUID;

/** Tries out a data source, with one entry of the inbox that belongs to no event. */
public final class Probe {

    private static final String SUBSCRIBER = "firefly.eda.probe";

    // Opening a connection to a local file takes a few milliseconds.
    private static final Duration TO_LEND = Duration.ofMillis(500);

    private static final int SQLITE_READONLY = 8;

    private final Database database;
    private final Clock clock;
    private final String id = UUID.randomUUID().toString();

    Probe(Database database, Clock clock) {
        this.database = database;
        this.clock = clock;
    }

    /** Writes the entry as an event is written, in the caller's transaction, but gives up at the statement time-out. */
    public boolean insert() throws SQLException {
        return database.inCallersTransaction(session -> {
            session.loan().limitWaits(database.limit());
            return session.execute(Sql.of(
                    "INSERT INTO " + inbox(session) + " (subscriber, event_id, processed_at) VALUES (?, ?, ?)",
                    SUBSCRIBER,
                    id,
                    session.dialect().time(clock.instant())));
        });
    }

    /** Deletes the entry in a transaction of its own, and tells whether it had been committed. */
    public boolean remove() throws SQLException {
        return database.inOwnTransaction(session -> session.execute(
                Sql.of("DELETE FROM " + inbox(session) + " WHERE subscriber = ? AND event_id = ?", SUBSCRIBER, id)));
    }

    /**
     * Whether a commit can succeed and yet throw. SQLite's driver begins the next transaction inside {@code commit()}. If
     * that takes the write lock, another connection of the pool can get there first, and keep it until the driver gives up.
     */
    public boolean canMisreportCommit() throws SQLException {
        return database.dialect().has(Feature.ONE_WRITER)
                && database.withAutoCommit(first -> lendsAnother() && locksAfterCommit(first.loan()));
    }

    /** Commits on a connection that is forbidden to write, so that an attempt to take the lock fails at once. */
    private static boolean locksAfterCommit(Loan loan) throws SQLException {
        Connection connection = loan.connection();
        loan.setAutoCommit(false);
        loan.onReturn(() -> execute(connection, "PRAGMA query_only = false"));
        execute(connection, "PRAGMA query_only = true");
        try {
            connection.commit();
            return false;
        } catch (SQLException failure) {
            if (failure.getErrorCode() != SQLITE_READONLY) {
                throw failure;
            }
            // The driver believes that a transaction is open, and could not return to auto-commit without one.
            execute(connection, "BEGIN");
            return true;
        }
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private boolean lendsAnother() {
        try {
            return database.within(TO_LEND).withAutoCommit(second -> true);
        } catch (SQLException noneLent) {
            return false;
        }
    }

    private static TableName inbox(Session session) {
        return session.locate(session.table().inbox());
    }
}
