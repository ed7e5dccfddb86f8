package io.outboxee.internal.store.jdbc.search;

import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.admin.CopiedEvents;
import io.outboxee.internal.store.admin.Counts;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.queue.CopyTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** {@link Counts} in SQL. */
public final class JdbcCounts implements Counts {

    static final Duration LONGEST_FULL_COUNT = Duration.ofMinutes(10);

    private final Database database;

    public JdbcCounts(Database database) {
        this.database = database;
    }

    @Override
    public long lastId() throws SQLException {
        return database.inOwnTransaction(session -> session.numbers(Sql.of("SELECT MAX(id) FROM " + session.table()))
                .get(0));
    }

    @Override
    public long published() throws SQLException {
        return database.allowing(LONGEST_FULL_COUNT)
                .inOwnTransaction(session -> session.numbers(
                                Sql.of("SELECT COUNT(*) ?", session.from(Index.CLAIM, "status = 'PUBLISHED'")))
                        .get(0));
    }

    @Override
    public List<CopiedEvents> copiedEvents() throws SQLException {
        return database.allowing(LONGEST_FULL_COUNT).inOwnTransaction(session -> {
            Sql count = Sql.of("SELECT e.any_failed, o.status, COUNT(*) FROM (SELECT outbox_id, event_id,"
                    + " MAX(CASE WHEN status = 'FAILED' THEN 1 ELSE 0 END) AS any_failed FROM "
                    + new CopyTable(session).name() + " GROUP BY outbox_id, event_id) e LEFT JOIN " + session.table()
                    + " o ON o.id = e.outbox_id AND o.event_id = e.event_id AND o." + Rows.HAS_KNOWN_STATUS.text()
                    + " GROUP BY e.any_failed, o.status");
            return session.query(count, row -> {
                String inOutbox = row.getString(2);
                return new CopiedEvents(
                        row.getInt(1) == 1 ? Status.FAILED : Status.PENDING,
                        inOutbox == null ? null : Rows.status(inOutbox),
                        row.getLong(3));
            });
        });
    }
}
