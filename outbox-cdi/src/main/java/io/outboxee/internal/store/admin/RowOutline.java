package io.outboxee.internal.store.admin;

import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.Status;
import org.jspecify.annotations.Nullable;

/**
 * Enough of a row or a copy to tell its event's state. An outbox id may have been reused, so it takes the event id too
 * to tell events apart.
 *
 * @param cause of its error; only read if the selection has one
 */
public record RowOutline(
        RowRef row,
        long outboxId,
        @Nullable String eventId,
        String eventType,
        Status status,
        @Nullable ErrorCause cause) {}
