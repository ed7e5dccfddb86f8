package io.outboxee.internal.row;

import io.outboxee.internal.log.LogText;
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

    @Override
    public String toString() {
        return "row " + id + " (" + LogText.quote(eventType) + ")";
    }
}
