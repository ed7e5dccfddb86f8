package io.outboxee.internal.console.statistics;

import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Sql;
import java.sql.SQLException;

/** How many rows have come, and the id of the last. */
public record Arrivals(long count, long lastId) {

    /** The rows that have come since one that was the last. Unlike a difference of ids, it skips those rolled back. */
    public static Arrivals after(Database outbox, long id) throws SQLException {
        return outbox.inOwnTransaction(session -> {
            Sql query = Sql.of("SELECT COUNT(*), MAX(id) ?", session.from(Index.PRIMARY, "id > ?", id));
            return session.query(query, row -> new Arrivals(row.getLong(1), Math.max(id, row.getLong(2))))
                    .get(0);
        });
    }
}
