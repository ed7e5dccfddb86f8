package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.store.jdbc.dialect.Feature;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes new rows of the outbox. */
final class Inserts {

    /** Keeps a statement of several rows well inside any server's packet limit. */
    private static final int LARGEST_SHARING_ROW = 8192;

    private static final int ROWS_PER_STATEMENT = 24;

    private Inserts() {}

    static int insert(Session session, List<NewRow> rows, String channel, Instant now) throws SQLException {
        boolean share = rows.size() > 1
                && session.dialect().has(Feature.MULTI_ROW_INSERT)
                && rows.stream().allMatch(Inserts::isSmall);
        int perStatement = share ? Math.min(rows.size(), ROWS_PER_STATEMENT) : 1;
        int inFullStatements = rows.size() - rows.size() % perStatement;
        run(session, rows.subList(0, inFullStatements), perStatement, channel, now);
        run(session, rows.subList(inFullStatements, rows.size()), rows.size() - inFullStatements, channel, now);
        return rows.size();
    }

    /** Writes a row that waits for an operator from the start. */
    static void insertFailed(Session session, NewRow row, String channel, Instant now, String note, String error)
            throws SQLException {
        List<@Nullable Object> values = values(session, row, channel, now, note);
        Collections.addAll(values, error, UtcText.format(now));
        String failed = ", 'FAILED', ?, CURRENT_TIMESTAMP, " + session.dialect().text(Syntax.TEXT_AS_TIME, "?");
        session.update(
                new Sql(statement(session, 1, ", status, error_message, failed_at, settled_at", failed), values));
    }

    private static void run(Session session, List<NewRow> rows, int perStatement, String channel, Instant now)
            throws SQLException {
        if (rows.isEmpty()) {
            return;
        }
        String text = statement(session, perStatement, "", "");
        List<Sql> inserts = new ArrayList<>();
        for (List<NewRow> together : Sql.chunks(rows, perStatement)) {
            List<@Nullable Object> values = new ArrayList<>();
            for (NewRow row : together) {
                values.addAll(
                        values(session, row, channel, now, row.listenedFor() ? DeliveryNote.LISTENED_JSON : null));
            }
            inserts.add(new Sql(text, values));
        }
        if (inserts.size() == 1) {
            session.update(inserts.get(0));
        } else {
            session.batch(inserts);
        }
    }

    private static List<@Nullable Object> values(
            Session session, NewRow row, String channel, Instant now, @Nullable String note) {
        List<@Nullable Object> values = new ArrayList<>();
        Collections.<@Nullable Object>addAll(
                values,
                row.destination(),
                channel,
                row.eventType(),
                row.payload(),
                RowJson.ofHeaders(row.headers()),
                row.headers().get(NewRow.CORRELATION_HEADER),
                row.eventId(),
                row.keyAt(now),
                note,
                UtcText.format(now),
                delay(row, now));
        if (session.locations().payloadRounds()) {
            values.add(JsonNumbers.mayBeRewritten(row.payload()) ? row.payload() : null);
        }
        return values;
    }

    private static boolean isSmall(NewRow row) {
        int headers = row.headers().values().stream().mapToInt(String::length).sum();
        return row.payload().length() + headers <= LARGEST_SHARING_ROW;
    }

    private static @Nullable String delay(NewRow row, Instant now) {
        Instant due = row.delayAt(now);
        return due == null ? null : UtcText.format(due);
    }

    private static String statement(Session session, int rows, String moreColumns, String moreValues) {
        String json = session.dialect().text(Syntax.TEXT_AS_JSON, "?");
        String time = session.dialect().text(Syntax.TEXT_AS_TIME, "?");
        boolean exact = session.locations().payloadRounds();
        String row = "(?, ?, ?, " + json + ", " + json + ", ?, ?, ?, ?, " + time + ", " + time + (exact ? ", ?" : "")
                + moreValues + ")";
        return "INSERT INTO " + session.table()
                + " (destination, channel, event_type, payload, headers, transaction_id,"
                + " event_id, partition_key, delivery, stored_at, claimed_until" + (exact ? ", exact_payload" : "")
                + moreColumns
                + ") VALUES "
                + String.join(", ", Collections.nCopies(rows, row));
    }
}
