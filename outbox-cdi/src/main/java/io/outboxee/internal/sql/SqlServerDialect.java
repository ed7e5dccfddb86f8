package io.outboxee.internal.sql;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Microsoft SQL Server. Written from its documentation and parsed by a test, but never run on a real one. */
final class SqlServerDialect extends Dialect {

    private static final int INVALID_OBJECT_NAME = 208;

    SqlServerDialect(TableName table) {
        super(table);
    }

    @Override
    ClaimStrategy bestStrategy() {
        return ClaimStrategy.READ_PAST;
    }

    @Override
    List<String> migrations() {
        return migrationsFromLaraFly("sqlserver");
    }

    @Override
    List<String> indexNames(Session session) throws SQLException {
        return session.query(
                Sql.of(
                        "SELECT name FROM sys.indexes WHERE object_id = OBJECT_ID(?) AND name IS NOT NULL",
                        table.toString()),
                row -> row.getString(1));
    }

    @Override
    boolean isUnknownTable(SQLException failure) {
        return failure.getErrorCode() == INVALID_OBJECT_NAME;
    }

    @Override
    Sql first(int limit, String columns, Sql fromWhereOrder) {
        return Sql.of("SELECT TOP (?) " + columns + " ?", limit, fromWhereOrder);
    }

    // READPAST needs a read that locks, which under READ_COMMITTED_SNAPSHOT takes UPDLOCK or READCOMMITTEDLOCK. The
    // optimistic read uses it too, as without row versions it would wait for every open insert.
    @Override
    Sql pick(int limit, String columns, @Nullable String index, Sql whereOrder, ClaimStrategy strategy) {
        String hints =
                strategy == ClaimStrategy.READ_PAST ? "UPDLOCK, READPAST, ROWLOCK" : "READCOMMITTEDLOCK, READPAST";
        return first(limit, columns, Sql.of("FROM " + table + " WITH (" + hints + ") ?", whereOrder));
    }

    @Override
    String timeParameter() {
        return "CONVERT(DATETIME2(3), ?, 121)";
    }

    @Override
    String timeAsText(String expression) {
        return "CONVERT(VARCHAR(23), " + expression + ", 121)";
    }

    // created_at is in the server's local time, of which only today's offset is known.
    @Override
    String storedAt() {
        return "COALESCE(stored_at, DATEADD(MINUTE, -DATEPART(TZOFFSET, SYSDATETIMEOFFSET()), created_at))";
    }

    @Override
    String payloadSize() {
        return "DATALENGTH(payload) / 2";
    }

    // A duplicate-key error would doom a transaction under XACT_ABORT, and NOCOUNT would hide an update count.
    @Override
    boolean insertOnce(Session session, Sql inboxValues) throws SQLException {
        Sql insert = Sql.of(
                "INSERT INTO " + table.inbox() + " (subscriber, event_id, processed_at)"
                        + " OUTPUT INSERTED.event_id SELECT v.subscriber, v.event_id, v.processed_at"
                        + " FROM (VALUES (?)) AS v (subscriber, event_id, processed_at)"
                        + " WHERE NOT EXISTS (SELECT 1 FROM " + table.inbox()
                        + " AS i WITH (UPDLOCK, HOLDLOCK)"
                        + " WHERE i.subscriber = v.subscriber AND i.event_id = v.event_id)",
                inboxValues);
        return !session.query(insert, row -> row.getString(1)).isEmpty();
    }
}
