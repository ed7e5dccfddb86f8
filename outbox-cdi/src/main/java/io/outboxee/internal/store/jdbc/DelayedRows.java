package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.Parking;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Feature;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Rows that their writer delayed and that no claim has met yet. Only these can be cancelled. */
public final class DelayedRows {

    // A short limit, because the caller may hold the pool's last connection, and would then wait for itself.
    private static final Duration LOOKUP_TIMEOUT = Duration.ofSeconds(2);

    private DelayedRows() {}

    /**
     * Where a delete could lock the gaps of the event index, as on MySQL, this finds the rows without locking and deletes
     * them by primary key. The delete repeats the condition, so a row cannot be both claimed and cancelled.
     */
    static boolean cancel(Session session, String eventId, Instant now) throws SQLException {
        // SQLite lets a transaction wait for the write lock only if it has not read yet.
        if (session.dialect().has(Feature.ONE_WRITER) || session.dialect().has(Feature.LOCKS_NO_GAPS)) {
            return session.update(Sql.of("DELETE ?", from(session, eventId, now))) > 0;
        }
        return session.deleteByIds(ids(session, eventId, now), isDelayed(session.dialect(), now)) > 0;
    }

    static boolean exist(Database database, String eventId, Instant now) throws SQLException {
        return !database.within(LOOKUP_TIMEOUT)
                .inOwnTransaction(session -> ids(session, eventId, now))
                .isEmpty();
    }

    /**
     * Filling the key column locks a row, and marks it for the two statements that follow. A node that lost the race for it
     * finds it gone, and so inserts nothing. The new row counts as stored now, or the whole delay would look like a backlog.
     */
    public static int requeue(Session outbox, List<StoredRow> rows, Instant now) throws SQLException {
        Sql untouched = Sql.of("status = 'PENDING' AND claimed_by IS NULL AND partition_key IS NULL");
        outbox.updateAll(rows.stream()
                .map(row -> outbox.updateWhere(
                        Sql.of("id = ?", row.id()),
                        Sql.of("partition_key = ?, delivery = ?", row.keyOnceDue(), row.noteOnceDue()),
                        untouched))
                .toList());
        Sql filled = Sql.of("partition_key IS NOT NULL");
        String kept =
                "destination, channel, event_type, payload, headers, transaction_id, event_id, partition_key, delivery"
                        + (outbox.locations().payloadRounds() ? ", exact_payload" : "");
        String insert = "INSERT INTO " + outbox.table() + " (" + kept + ", stored_at) SELECT " + kept + ", ? FROM "
                + outbox.through(Index.PRIMARY) + " WHERE id = ? AND ?";
        List<Long> ids = rows.stream().map(StoredRow::id).toList();
        outbox.updateAll(ids.stream()
                .map(id -> Sql.of(insert, outbox.dialect().time(now), id, Session.filter(filled)))
                .toList());
        return outbox.deleteByIds(ids, filled);
    }

    private static List<Long> ids(Session session, String eventId, Instant now) throws SQLException {
        return session.numbers(Sql.of("SELECT id ?", from(session, eventId, now))).stream()
                .sorted()
                .toList();
    }

    private static Sql from(Session session, String eventId, Instant now) {
        return session.from(
                Index.EVENT, "event_id = ? AND ?", eventId, Session.filter(isDelayed(session.dialect(), now)));
    }

    private static Sql isDelayed(Dialect dialect, Instant now) {
        return Sql.of("status = 'PENDING' AND claimed_until >= ? AND ?", dialect.time(now), byTheirWriter(dialect));
    }

    /** {@link RowState#wasDelayedByItsWriter} in SQL. */
    public static Sql byTheirWriter(Dialect dialect) {
        return Sql.of(
                "claimed_until < ? AND claimed_by IS NULL AND attempts = 0 AND error_message IS NULL"
                        + " AND partition_key IS NULL AND (delivery IS NULL OR delivery = ?)",
                dialect.time(Parking.EARLIEST),
                DeliveryNote.LISTENED_JSON);
    }
}
