package io.outboxee.internal.sql;

import java.time.Instant;

/** A row of the inbox. */
record InboxEntry(String subscriber, String eventId, Instant processedAt) {

    InboxEntry {
        ColumnText.identifier("subscriber", subscriber);
        ColumnText.identifier("event id", eventId);
    }
}
