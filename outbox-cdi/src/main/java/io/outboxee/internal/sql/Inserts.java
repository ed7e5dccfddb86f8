package io.outboxee.internal.sql;

import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes new rows. */
final class Inserts {

    private Inserts() {}

    static int insert(Session session, List<NewRow> rows, String channel, Instant now) throws SQLException {
        String storedAt = UtcText.format(now);
        try (PreparedStatement insert = session.connection().prepareStatement(statement(session.dialect()))) {
            for (NewRow row : rows) {
                Session.bind(
                        insert,
                        Arrays.<@Nullable Object>asList(
                                row.destination(),
                                channel,
                                row.eventType(),
                                row.payload(),
                                RowJson.ofHeaders(row.headers()),
                                row.headers().get(NewRow.CORRELATION_HEADER),
                                row.eventId(),
                                row.partitionKey(),
                                row.listenedFor() ? DeliveryNote.LISTENED_JSON : null,
                                storedAt,
                                delay(row, now)));
                insert.addBatch();
            }
            return insert.executeBatch().length;
        } catch (BatchUpdateException failure) {
            // PostgreSQL's driver puts the statement, payload and all, into the batch's own message.
            throw Objects.requireNonNullElse(failure.getNextException(), failure);
        }
    }

    private static @Nullable String delay(NewRow row, Instant now) {
        Instant notBefore = row.notBefore();
        return notBefore != null && notBefore.isAfter(now) ? UtcText.format(notBefore) : null;
    }

    private static String statement(Dialect dialect) {
        String json = dialect.jsonParameter();
        String time = dialect.timeParameter();
        return "INSERT INTO " + dialect.table + " (destination, channel, event_type, payload, headers, transaction_id,"
                + " event_id, partition_key, delivery, stored_at, claimed_until) VALUES (?, ?, ?, " + json + ", " + json
                + ", ?, ?, ?, ?, " + time + ", " + time + ")";
    }
}
