package io.outboxee.internal.store.jdbc.dialect;

import static java.util.Map.entry;

import io.outboxee.internal.config.ClaimStrategy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Set;

/** Microsoft SQL Server. Written from its documentation and parsed by a test, but never run on a real one. */
final class SqlServerDialect extends Dialect {

    private static final int INVALID_OBJECT_NAME = 208;
    private static final int PERMISSION_DENIED = 229;
    private static final int DEADLOCK_VICTIM = 1205;
    private static final int DUPLICATE_IN_INDEX = 2601;
    private static final int DUPLICATE_KEY = 2627;
    private static final int CONSTRAINT_VIOLATED = 547;
    private static final int TRUNCATED = 2628;
    private static final int TRUNCATED_BEFORE_2019 = 8152;
    private static final int FIRST_OF_USERS = 50_000;

    // Failed conversions and overflows, constraints, duplicate keys and truncation.
    private static final Set<Integer> ABOUT_A_VALUE =
            Set.of(220, 232, 244, 245, 248, 547, 1505, 2601, 2627, 2628, 8152);

    // A duplicate-key error would doom a transaction under XACT_ABORT. HOLDLOCK would lock the gap, and so other
    // events, for a whole call. Without it, a rare tie fails and is retried. The answer is a query, as a server's
    // NOCOUNT would hide an update count, and a table with a trigger refuses OUTPUT. Our own NOCOUNT ends with this
    // prepared statement, and makes the query its first result.
    private static final String INSERT_ONCE =
            "SET NOCOUNT ON; INSERT INTO {0} " + Syntax.INBOX_COLUMNS + " SELECT {1}, {2}, {3}"
                    + " WHERE NOT EXISTS (SELECT 1 FROM {0} WITH (UPDLOCK) WHERE subscriber = {1} AND event_id = {2});"
                    + " SELECT 1 WHERE @@ROWCOUNT > 0";

    private SqlServerDialect(boolean rowVersions) {
        super(
                "sqlserver",
                ClaimStrategy.READ_PAST,
                Set.of(Feature.NATIONAL_TEXT, Feature.DUPLICATE_ENDS_TRANSACTION),
                Map.ofEntries(
                        entry(Syntax.FIRST_ROWS, "SELECT TOP ({0}) {1} {2}"),
                        // A scan would lock, skip or wait for rows far beyond those that are wanted.
                        entry(Syntax.BY_INDEX, "{0} WITH (INDEX({1}))"),
                        entry(Syntax.SEEKING, "{0} WITH (FORCESEEK)"),
                        entry(Syntax.UPDATE_BY_ID, "UPDATE {0} SET {1} FROM {0} WITH (FORCESEEK)"),
                        entry(Syntax.DELETE_BY_ID, "DELETE {0} FROM {0} WITH (FORCESEEK)"),
                        entry(Syntax.INDEX_HINT, ", INDEX({0})"),
                        // UPDLOCK takes locks under READ_COMMITTED_SNAPSHOT too, so READPAST is allowed there.
                        entry(Syntax.CLAIM_LOCKING, "{1} WITH (UPDLOCK, READPAST, ROWLOCK, FORCESEEK{2})"),
                        // Without row versions it must pass locked rows, or it would wait for every open insert.
                        entry(
                                Syntax.CLAIM_UNLOCKED,
                                rowVersions ? "{1} WITH (FORCESEEK{2})" : "{1} WITH (READPAST, ROWLOCK, FORCESEEK{2})"),
                        entry(
                                Syntax.LOCATE,
                                "SELECT OBJECT_SCHEMA_NAME(OBJECT_ID({0})), CONCAT(QUOTENAME(DB_NAME()), '.',"
                                        + " QUOTENAME(OBJECT_SCHEMA_NAME(OBJECT_ID({0})))) WHERE OBJECT_ID({0}) IS NOT NULL"),
                        entry(Syntax.TEXT_AS_TIME, "CONVERT(DATETIME2(3), {0}, 121)"),
                        entry(Syntax.TIME_AS_TEXT, "CONVERT(VARCHAR(23), {0}, 121)"),
                        // It is in the server's local time, of which only today's offset is known.
                        entry(Syntax.IN_UTC, "DATEADD(MINUTE, -DATEPART(TZOFFSET, SYSDATETIMEOFFSET()), {0})"),
                        entry(
                                Syntax.INDEXES,
                                "SELECT name FROM sys.indexes WHERE object_id = OBJECT_ID({0}) AND name IS NOT NULL"),
                        entry(Syntax.LOCK_WAIT, "SELECT @@LOCK_TIMEOUT"),
                        entry(Syntax.SET_LOCK_WAIT, "SET LOCK_TIMEOUT {0}"),
                        entry(Syntax.SHORT_LOCK_WAIT, "2000"),
                        entry(Syntax.FIRST_CHARACTERS, "SUBSTRING({0}, 1, {1})"),
                        entry(Syntax.PAYLOAD_SIZE, "DATALENGTH(payload) / 2"),
                        entry(Syntax.TABLE_EXISTS, "SELECT 1 WHERE OBJECT_ID({0}) IS NOT NULL"),
                        entry(
                                Syntax.HAS_GIVEN_IDS,
                                "SELECT 1 FROM sys.identity_columns WHERE object_id = OBJECT_ID({0}) AND last_value IS NOT NULL"),
                        entry(Syntax.INSERT_ONCE, INSERT_ONCE)));
    }

    static Dialect behind(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "SELECT is_read_committed_snapshot_on FROM sys.databases WHERE name = DB_NAME()")) {
            return new SqlServerDialect(row.next() && row.getBoolean(1));
        }
    }

    // By number, as the driver's SQL states depend on its xopenStates setting.
    @Override
    public Failure classify(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case DEADLOCK_VICTIM -> Failure.CONFLICT;
            case DUPLICATE_IN_INDEX, DUPLICATE_KEY -> Failure.DUPLICATE;
            case CONSTRAINT_VIOLATED, TRUNCATED, TRUNCATED_BEFORE_2019 -> Failure.BAD_TEXT;
            case PERMISSION_DENIED -> Failure.DENIED;
            case INVALID_OBJECT_NAME -> Failure.UNKNOWN_TABLE;
            default -> super.classify(failure) == Failure.BAD_TEXT ? Failure.BAD_TEXT : Failure.OTHER;
        };
    }

    @Override
    public boolean mayQuoteValues(SQLException failure) {
        int code = failure.getErrorCode();
        return code >= FIRST_OF_USERS || ABOUT_A_VALUE.contains(code) || super.mayQuoteValues(failure);
    }

    @Override
    public TableChecks checks() {
        return new SqlServerChecks();
    }
}
