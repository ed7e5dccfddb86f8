package io.outboxee.internal.store.jdbc.dialect;

import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import java.sql.SQLException;
import java.util.function.Function;

/** Builds PostgreSQL's indexes, on a large table without blocking its writers. */
final class PostgreSqlIndexes {

    // A smaller table is indexed in a moment, while a concurrent build waits for every older transaction, even a
    // backup.
    private static final int LARGE_TABLE_BYTES = 1 << 20;

    private PostgreSqlIndexes() {}

    static void build(Database table, String name, Function<Session, String> ddl) throws SQLException {
        if (!table.onceInOwnTransaction(session -> buildIfSmall(session, name, ddl.apply(session)))) {
            table.withAutoCommit(session ->
                    session.dialect().runDdl(session, ddl.apply(session).replaceFirst("INDEX", "INDEX CONCURRENTLY")));
        }
    }

    /**
     * Drops an invalid index of this name, and builds the index if the table is small. True if the index now exists.
     */
    private static boolean buildIfSmall(Session session, String name, String ddl) throws SQLException {
        boolean large = session.execute(Sql.of(
                "SELECT 1 WHERE pg_relation_size(to_regclass(?)) >= " + LARGE_TABLE_BYTES,
                session.table().toString()));
        if (large) {
            // Two concurrent builds that begin in the same instant deadlock. A session-level lock could outlive us
            // behind a pooling proxy, so each node waits a random time instead.
            session.execute(Sql.of("SELECT pg_sleep(random() / 2)"));
        }
        // An index is also invalid while it is being built. Its builder holds this lock, which blocks no writer.
        session.dialect().runDdl(session, "LOCK TABLE " + session.table() + " IN SHARE UPDATE EXCLUSIVE MODE");
        if (session.dialect().names(session, Syntax.INDEXES).stream().anyMatch(name::equalsIgnoreCase)) {
            return true;
        }
        if (session.dialect().names(session, Syntax.INVALID_INDEXES).stream().anyMatch(name::equalsIgnoreCase)) {
            session.dialect().runDdl(session, "DROP INDEX " + session.table().qualified(name));
        }
        if (!large) {
            session.dialect().runDdl(session, ddl);
        }
        return !large;
    }
}
