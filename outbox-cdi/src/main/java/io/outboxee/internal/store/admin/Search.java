package io.outboxee.internal.store.admin;

import io.outboxee.internal.row.RowState;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks one table, the outbox or the copies, in the order of outbox ids. A step looks at a bounded number of rows and
 * locks nothing, so that even a search that finds nothing in a million rows holds up nobody.
 */
public interface Search {

    /** About the most rows that one step looks at. A step never ends between two copies of one outbox row. */
    int WINDOW = 5000;

    /** The matches of the next step, in no order. It may end before a whole window once it has as many as wanted. */
    Page<RowOutline> next(Selection selection, IdSpan span, int wanted) throws SQLException;

    /** Every row that has one of these outbox ids. */
    List<RowOutline> outlines(List<Long> outboxIds) throws SQLException;

    /** Reads rows by their ids in this table, leaving out any that have been deleted. */
    List<RowState> rows(List<Long> ids) throws SQLException;

    /**
     * The keys that have rows parked behind a failed one, those with the most first.
     *
     * @param queue null in the outbox
     */
    List<BlockedKey> blockedKeys(@Nullable String queue, int limit) throws SQLException;

    /**
     * The unfinished rows that LaraFly wrote and that have no event id stored: all that have been tried, and up to so
     * many of those at the head of its backlog. Only the outbox has such rows.
     */
    List<Long> withoutEventId(int fromBacklog) throws SQLException;
}
