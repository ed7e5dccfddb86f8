package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.config.TableName;
import java.sql.SQLException;
import java.time.Clock;
import java.util.UUID;

/** One entry of the inbox that belongs to no event, with which to try out a data source. */
public final class Probe {

    private static final String SUBSCRIBER = "firefly.eda.probe";

    private final Database database;
    private final Clock clock;
    private final String id = UUID.randomUUID().toString();

    Probe(Database database, Clock clock) {
        this.database = database;
        this.clock = clock;
    }

    /** Writes it as an event is written, in the caller's transaction, but gives up at the statement time-out. */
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

    /** Deletes it in a transaction of its own, and tells whether it had been committed. */
    public boolean remove() throws SQLException {
        return database.inOwnTransaction(session -> session.execute(
                Sql.of("DELETE FROM " + inbox(session) + " WHERE subscriber = ? AND event_id = ?", SUBSCRIBER, id)));
    }

    private static TableName inbox(Session session) {
        return session.locate(session.table().inbox());
    }
}
