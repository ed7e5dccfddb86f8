package io.outboxee.internal.sql;

import io.outboxee.OutboxFilter;

/** The ids strictly between two others, and the end from which they are walked. */
public record Span(long above, long below, boolean newestFirst) {

    public static Span newestFirst(OutboxFilter filter) {
        return of(filter, true);
    }

    public static Span oldestFirst(OutboxFilter filter) {
        return of(filter, false);
    }

    private static Span of(OutboxFilter filter, boolean newestFirst) {
        return new Span(
                Math.max(0, filter.idAbove().orElse(0L)),
                Math.max(0, filter.idBelow().orElse(Long.MAX_VALUE)),
                newestFirst);
    }

    /** Without the rows that come after this one in the table. */
    public Span upTo(long lastId) {
        return new Span(above, Math.min(below, lastId + 1), newestFirst);
    }

    /** What is left to walk once this id has been reached. */
    Span past(long id) {
        return newestFirst ? new Span(above, id, true) : new Span(id, below, false);
    }

    /** What has been walked by then. */
    Span through(long id) {
        return newestFirst ? new Span(id - 1, below, true) : upTo(id);
    }
}
