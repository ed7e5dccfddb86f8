package io.outboxee.internal.row;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a lease ends. A null attempts, error or note leaves its column as it is.
 *
 * @param dueAt when a pending row may be claimed again; null for at once, among the fresh rows
 */
public record Change(
        Status status,
        @Nullable Integer attempts,
        @Nullable String error,
        @Nullable DeliveryNote note,
        @Nullable Instant dueAt) {

    public static final Change PUBLISH = new Change(Status.PUBLISHED, null, null, null, null);
    public static final Change HAND_BACK = new Change(Status.PENDING, null, null, null, null);

    public static Change waitUntil(Instant dueAt) {
        return new Change(Status.PENDING, null, null, null, dueAt);
    }

    public static Change fail(String error) {
        return new Change(Status.FAILED, null, error, null, null);
    }

    public Change withAttempts(int attempts) {
        return new Change(status, attempts, error, note, dueAt);
    }

    public Change withError(@Nullable String error) {
        return new Change(status, attempts, error, note, dueAt);
    }

    public Change withNote(DeliveryNote note) {
        return new Change(status, attempts, error, note, dueAt);
    }
}
