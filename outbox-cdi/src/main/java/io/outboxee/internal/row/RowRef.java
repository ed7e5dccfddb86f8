package io.outboxee.internal.row;

import io.outboxee.internal.subscription.registry.Registry;
import org.jspecify.annotations.Nullable;

/**
 * Where a row is.
 *
 * @param queue that a copy waits in; null for a row of the outbox. Operators are told {@link Registry#subscriptionOf} instead.
 * @param id in its own table
 */
public record RowRef(@Nullable String queue, long id) {

    public static RowRef inOutbox(long id) {
        return new RowRef(null, id);
    }

    /** The name by which a store knows its table: its queue, or {@link Registry#OUTBOX}. */
    public String table() {
        return queue == null ? "" : queue;
    }
}
