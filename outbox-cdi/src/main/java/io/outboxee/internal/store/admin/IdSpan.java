package io.outboxee.internal.store.admin;

import io.outboxee.OutboxFilter;
import org.jspecify.annotations.Nullable;

/** The ids strictly between two others, and the end from which they are walked. */
public record IdSpan(long above, long below, boolean newestFirst) {

    public static IdSpan newestFirst(OutboxFilter filter) {
        return of(filter, true);
    }

    public static IdSpan oldestFirst(OutboxFilter filter) {
        return of(filter, false);
    }

    private static IdSpan of(OutboxFilter filter, boolean newestFirst) {
        return new IdSpan(
                Math.max(0, filter.idAbove().orElse(0L)),
                Math.max(0, filter.idBelow().orElse(Long.MAX_VALUE)),
                newestFirst);
    }

    /** Without the rows that come after this one in the table. */
    public IdSpan upTo(long lastId) {
        return new IdSpan(above, Math.min(below, lastId + 1), newestFirst);
    }

    /** What is left to walk once this id has been reached. */
    public IdSpan past(long id) {
        return newestFirst ? new IdSpan(above, id, true) : new IdSpan(id, below, false);
    }

    /** What has been walked by then. */
    public IdSpan through(long id) {
        return newestFirst ? new IdSpan(id - 1, below, true) : upTo(id);
    }

    public boolean contains(long id) {
        return id > above && id < below;
    }

    /** Of what two walks of one span have left, the larger part. Null is nothing. */
    public static @Nullable IdSpan wider(@Nullable IdSpan one, @Nullable IdSpan other) {
        if (one == null || other == null) {
            return one == null ? other : one;
        }
        return new IdSpan(Math.min(one.above, other.above), Math.max(one.below, other.below), one.newestFirst);
    }
}
