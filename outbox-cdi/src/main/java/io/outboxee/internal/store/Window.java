package io.outboxee.internal.store;

import io.outboxee.internal.row.UnfinishedRow;
import java.util.List;
import java.util.stream.Stream;

/** The rows that a claim looks at first: the earliest of those that have come due, and the oldest of the fresh ones. */
public record Window(List<UnfinishedRow> due, List<UnfinishedRow> fresh) {

    public Stream<UnfinishedRow> rows() {
        return Stream.concat(due.stream(), fresh.stream());
    }
}
