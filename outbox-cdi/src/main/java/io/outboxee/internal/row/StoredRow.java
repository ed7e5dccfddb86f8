package io.outboxee.internal.row;

import io.outboxee.internal.log.LogText;
import jakarta.json.JsonException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A row that a claim has won.
 *
 * @param payload null if it is large: it is then read when needed, so that rows in memory stay small
 * @param takenOver whether an earlier claim's lease on it ran out
 * @param outboxId its own id or, for a subscription's copy, that of the row that was copied
 */
public record StoredRow(
        long id,
        String eventType,
        String destination,
        @Nullable String eventId,
        @Nullable String key,
        @Nullable String payload,
        String headers,
        int attempts,
        @Nullable String delivery,
        Instant storedAt,
        boolean takenOver,
        long outboxId) {

    /** An outbox row as it is inserted. */
    public static StoredRow of(long id, NewRow row, Instant now) {
        return new StoredRow(
                id,
                row.eventType(),
                row.destination(),
                row.eventId(),
                row.keyAt(now),
                row.payload(),
                RowJson.ofHeaders(row.headers()),
                0,
                row.listenedFor() ? DeliveryNote.LISTENED_JSON : null,
                now,
                false,
                id);
    }

    /** The note of the row that replaces this delayed one. */
    public @Nullable String noteOnceDue() {
        DeliveryNote note = DeliveryNote.parse(delivery);
        return note.isFromLaterRelease() ? delivery : note.withFirstId(id).toJson();
    }

    /** The key that a delayed event joins when it comes due. Null if it has none, or has joined it. */
    public @Nullable String keyOnceDue() {
        return key == null && eventId != null && headers.contains(NewRow.DUE_HEADER) ? keyInHeaders() : null;
    }

    /** The key that its headers name, as the key column would hold it. */
    public @Nullable String keyInHeaders() {
        try {
            String header = RowJson.scalars(headers).getOrDefault(NewRow.KEY_HEADER, "");
            return header.isEmpty() ? null : ColumnText.fitted(header);
        } catch (JsonException undecodable) {
            // It needs no key, as it fails when it is opened.
            return null;
        }
    }

    @Override
    public String toString() {
        return "row " + id + " (" + LogText.quote(eventType) + ")";
    }
}
