package io.outboxee.internal.store.jdbc.dialect;

import static java.util.Map.entry;

import io.outboxee.internal.config.ClaimStrategy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** MySQL and MariaDB. InnoDB locks whatever a statement scans, so each one names its index. */
final class MySqlDialect extends Dialect {

    private static final int RECORD_CHANGED = 1020;
    private static final int DATABASE_DENIED = 1044;
    private static final int DUPLICATE_ENTRY = 1062;
    private static final int TABLE_DENIED = 1142;
    private static final int COLUMN_DENIED = 1143;
    private static final int INCORRECT_STRING_VALUE = 1366;
    private static final int SYNTAX_ERROR = 1064;
    private static final int SIGNALLED = 1644;
    private static final int CHECK_VIOLATED = 3819;
    private static final int MARIADB_CHECK_VIOLATED = 4025;

    private static final Map<Syntax, String> SYNTAX = Map.ofEntries(
            entry(Syntax.FIRST_ROWS, "SELECT {1} {2} LIMIT {0}"),
            entry(Syntax.BY_INDEX, "{0} FORCE INDEX ({1})"),
            entry(Syntax.BY_ID, "{0} FORCE INDEX (PRIMARY)"),
            // Only this form of DELETE takes an index hint.
            entry(Syntax.DELETE_BY_ID, "DELETE {0} FROM {0} FORCE INDEX (PRIMARY)"),
            // Naming the key too makes the server sort, as its collation is not the connection's.
            entry(Syntax.KEY_ORDER, "{0}"),
            entry(Syntax.DUE_ORDER, "claimed_until, id"),
            // Naming a column that IS NULL makes the server read, lock and sort the whole range.
            entry(Syntax.FRESH_ORDER, "id"),
            entry(Syntax.TEXT_AS_TIME, "CAST({0} AS DATETIME(3))"),
            entry(Syntax.TIME_AS_TEXT, "CAST({0} AS CHAR)"),
            // A TIMESTAMP is kept in UTC but shown in the session's zone; UNIX_TIMESTAMP reads what is kept.
            entry(Syntax.IN_UTC, "TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP({0}) SECOND"),
            entry(
                    Syntax.TABLE_EXISTS,
                    "SELECT 1 FROM information_schema.tables WHERE table_schema = COALESCE({1}, DATABASE()) AND table_name = {2}"),
            entry(
                    Syntax.LOCATE,
                    "SELECT d, CONCAT('`', REPLACE(d, '`', '``'), '`') FROM (SELECT COALESCE({1}, DATABASE()) AS d) used WHERE d IS NOT NULL"),
            entry(
                    Syntax.HAS_GIVEN_IDS,
                    "SELECT 1 FROM information_schema.tables WHERE table_schema = COALESCE({1}, DATABASE()) AND table_name = {2} AND auto_increment > 1"),
            entry(
                    Syntax.INDEXES,
                    "SELECT index_name FROM information_schema.statistics WHERE table_schema = COALESCE({1}, DATABASE()) AND table_name = {2}"),
            entry(Syntax.LOCK_WAIT, "SELECT @@lock_wait_timeout"),
            entry(Syntax.SET_LOCK_WAIT, "SET lock_wait_timeout = {0}"),
            entry(Syntax.SHORT_LOCK_WAIT, "2"),
            entry(Syntax.PAYLOAD, "COALESCE(exact_payload, payload)"),
            entry(Syntax.PAYLOAD_SIZE, "COALESCE(LENGTH(exact_payload), LENGTH(payload))"),
            // MariaDB's JSON is text, and its catalogue says so.
            entry(
                    Syntax.PAYLOAD_ROUNDS,
                    "SELECT 1 FROM information_schema.columns WHERE table_schema = COALESCE({1}, DATABASE()) AND table_name = {2} AND column_name = 'payload' AND data_type = 'json'"),
            // IGNORE would also forgive bad values, but those were refused before.
            // INSERT IGNORE would share its lock on a duplicate, and two workers that then touch that entry deadlock.
            entry(
                    Syntax.INSERT_OR_RENEW,
                    Syntax.INSERT_ALL_ONCE.standard
                            + " ON DUPLICATE KEY UPDATE processed_at = GREATEST(processed_at, {2}) + INTERVAL 1000 MICROSECOND"),
            entry(Syntax.LATEST_COMMITTED, "{0} LOCK IN SHARE MODE"),
            entry(Syntax.DIRTY_READS, "SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED"),
            // At REPEATABLE READ our gap locks would stall the application's inserts.
            entry(Syntax.BEGIN, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED"));

    MySqlDialect(boolean skipsLocked, boolean checksSnapshots) {
        super(
                "mysql",
                skipsLocked ? ClaimStrategy.SKIP_LOCKED : ClaimStrategy.OPTIMISTIC_LEASE,
                Set.of(Feature.MULTI_ROW_INSERT, Feature.READS_KEYS_TOGETHER),
                checksSnapshots ? withoutSnapshotChecks() : SYNTAX);
    }

    static Dialect ofMariaDb(boolean skipsLocked, Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet setting = statement.executeQuery("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'")) {
            return new MySqlDialect(skipsLocked, setting.next());
        }
    }

    /**
     * With that setting, which is on from 11.6.2, MariaDB rolls back a whole transaction that locks a row newer than its
     * snapshot. Cancelling and the inbox run in the application's transaction, and are meant to meet such rows.
     */
    private static Map<Syntax, String> withoutSnapshotChecks() {
        Map<Syntax, String> syntax = new EnumMap<>(SYNTAX);
        for (Syntax write : List.of(Syntax.DELETE_BY_ID, Syntax.INSERT_OR_RENEW)) {
            syntax.put(write, "SET STATEMENT innodb_snapshot_isolation = OFF FOR " + SYNTAX.get(write));
        }
        return syntax;
    }

    @Override
    public Failure classify(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case RECORD_CHANGED -> Failure.CONFLICT;
            case DUPLICATE_ENTRY -> Failure.DUPLICATE;
            case DATABASE_DENIED, TABLE_DENIED, COLUMN_DENIED -> Failure.DENIED;
            // MariaDB's JSON is text with a CHECK.
            case INCORRECT_STRING_VALUE, CHECK_VIOLATED, MARIADB_CHECK_VIOLATED -> Failure.BAD_TEXT;
            default -> super.classify(failure);
        };
    }

    // The driver writes the values into the statement, so a syntax error can quote them too.
    @Override
    public boolean mayQuoteValues(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case INCORRECT_STRING_VALUE, SYNTAX_ERROR, SIGNALLED, CHECK_VIOLATED, MARIADB_CHECK_VIOLATED -> true;
            default -> super.mayQuoteValues(failure);
        };
    }

    @Override
    public TableChecks checks() {
        return new MySqlChecks();
    }
}
