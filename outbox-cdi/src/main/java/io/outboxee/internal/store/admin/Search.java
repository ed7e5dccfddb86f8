package io.outboxee.internal.store.admin;

import io.outboxee.OutboxFilter;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Walks the outbox and its copies as one, in the order of outbox ids. A step looks at a bounded number of rows and locks
 * nothing, so that even a search that finds nothing in a million rows holds up nobody.
 */
public interface Search {
    /** About the most rows that one step looks at. */
    int WINDOW = 5000;

    /** Looks at this many rows, and gives the outbox ids that may have a matching one, each once and in the span's order. */
    Page<Long> next(Selection selection, IdSpan span, int rows) throws SQLException;

    /** Every outbox row and copy that has one of these outbox ids. */
    List<Candidate> candidates(Selection selection, List<Long> outboxIds, boolean withPayloads) throws SQLException;

    /** The same with no condition to meet, and no payloads. */
    default List<RowState> rowsOf(List<Long> outboxIds) throws SQLException {
        return candidates(new Selection(OutboxFilter.all(), null, List.of(), Registry.EMPTY), outboxIds, false).stream()
                .map(Candidate::row)
                .toList();
    }

    /**
     * The keys that have rows parked behind a failed one, those with the most first.
     *
     * @param queue null in the outbox
     */
    List<BlockedKey> blockedKeys(@Nullable String queue, int limit) throws SQLException;

    /**
     * Gives the event id and the row id of the unfinished outbox rows that LaraFly wrote and that have no event id stored: all
     * that have been tried, and up to so many of those at the head of its backlog. That takes reading their payloads.
     */
    void forEachDerivedId(int fromBacklog, ObjLongConsumer<String> action) throws SQLException;

    /** A row, and whether it meets the selection. That leaves aside its subscription, its headers and its error's cause. */
    record Candidate(RowState row, boolean meets) {}
}
