package io.outboxee.internal.store.jdbc.queue;

import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.store.ClaimRange;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.Window;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Feature;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.sql.SQLException;
import java.util.List;

/** Reads a claim's window: the start of two ranges of the claim index. */
final class Picks {
    private Picks() {}

    static Window window(Session session, ClaimRequest request, ClaimStrategy strategy) throws SQLException {
        Dialect dialect = session.dialect();
        ClaimRange range = request.range();
        Sql isFresh = range.after() == 0
                ? Sql.of("claimed_until IS NULL")
                : Sql.of("claimed_until IS NULL AND id > ?", range.after());
        Sql fresh = first(session, isFresh, Syntax.FRESH_ORDER, request, strategy);
        if (!range.withDue()) {
            return new Window(List.of(), session.query(fresh, Rows::unfinished));
        }
        Sql isDue = Sql.of("claimed_until < ?", dialect.time(request.now()));
        if (range.dueSince() != null) {
            isDue = Sql.of("claimed_until >= ? AND ?", dialect.time(range.dueSince()), isDue);
        }
        Sql due = first(session, isDue, Syntax.DUE_ORDER, request, strategy);
        if (strategy == ClaimStrategy.SKIP_LOCKED && dialect.has(Feature.LOCKS_IN_SUBQUERIES)) {
            List<UnfinishedRow> both = session.query(
                    Sql.of("SELECT * FROM (?) d UNION ALL SELECT * FROM (?) f", due, fresh), Rows::unfinished);
            return new Window(
                    both.stream().filter(row -> !row.isFresh()).toList(),
                    both.stream().filter(UnfinishedRow::isFresh).toList());
        }
        return new Window(
                CancelledRows.leaveOut(session, session.query(due, Rows::unfinished), strategy),
                session.query(fresh, Rows::unfinished));
    }

    /** A locking strategy locks the rows, and passes over those that others have locked. */
    static Sql select(Session session, int limit, String columns, Index index, Sql where, ClaimStrategy strategy) {
        Syntax hints = strategy == ClaimStrategy.OPTIMISTIC_LEASE ? Syntax.CLAIM_UNLOCKED : Syntax.CLAIM_LOCKING;
        Sql select = session.dialect().first(limit, columns, session.from(session.through(index, hints), where));
        return strategy == ClaimStrategy.SKIP_LOCKED ? Sql.of("? FOR UPDATE SKIP LOCKED", select) : select;
    }

    private static Sql first(Session session, Sql range, Syntax order, ClaimRequest request, ClaimStrategy strategy) {
        Dialect dialect = session.dialect();
        Sql where = Sql.of(dialect.hasStatus(Status.PENDING) + " AND ? ORDER BY " + dialect.text(order), range);
        return select(session, request.window(), Rows.unfinishedColumns(session), Index.CLAIM, where, strategy);
    }
}
