package io.outboxee.internal.sql;

import io.outboxee.internal.log.LogText;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A row that a claim has won.
 *
 * @param payload null if it is large: it is then read when needed, so that rows in memory stay small
 * @param takenOver whether an earlier claim's lease on it ran out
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
        boolean takenOver) {

    private static final int LARGEST_INLINE_PAYLOAD = 8192;

    static String columns(Dialect dialect) {
        return "id, event_type, destination, event_id, partition_key, CASE WHEN " + dialect.payloadSize() + " <= "
                + LARGEST_INLINE_PAYLOAD + " THEN payload END, headers, attempts, delivery, "
                + dialect.timeAsText(dialect.storedAt());
    }

    static StoredRow read(ResultSet row, ClaimPlan plan) throws SQLException {
        return read(row, plan.takesOver(row.getLong(1)));
    }

    static StoredRow read(ResultSet row, boolean takenOver) throws SQLException {
        return new StoredRow(
                row.getLong(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getString(5),
                row.getString(6),
                row.getString(7),
                row.getInt(8),
                row.getString(9),
                Objects.requireNonNullElse(UtcText.parse(row.getString(10)), Instant.EPOCH),
                takenOver);
    }

    @Override
    public String toString() {
        return "row " + id + " (" + LogText.quote(eventType) + ")";
    }
}
