package io.outboxee.internal.store.jdbc.queue;

import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * A row can come due while the transaction that cancels it is still open. An optimistic claim would wait for that
 * transaction, and deliver nothing meanwhile, so it first looks whether its delayed rows are being deleted.
 */
final class CancelledRows {

    private CancelledRows() {}

    /** Call it before the claim has locked or changed anything, as it may begin the transaction anew. */
    static List<UnfinishedRow> leaveOut(Session session, List<UnfinishedRow> due, ClaimStrategy strategy)
            throws SQLException {
        List<Long> delayed = due.stream()
                .filter(row -> RowState.mayBeDelayed(row.key(), row.held(), row.attempts()))
                .map(UnfinishedRow::id)
                .toList();
        if (delayed.isEmpty() || strategy != ClaimStrategy.OPTIMISTIC_LEASE || session.subscription() != null) {
            return due;
        }
        Set<Long> cancelled = new HashSet<>(delayed);
        free(session, delayed).forEach(cancelled::remove);
        return due.stream().filter(row -> !cancelled.contains(row.id())).toList();
    }

    private static List<Long> free(Session session, List<Long> ids) throws SQLException {
        Dialect dialect = session.dialect();
        UnaryOperator<Sql> select =
                byId -> Sql.of("SELECT id FROM " + session.through(Index.PRIMARY) + " WHERE ?", byId);
        if (!dialect.lacks(Syntax.UNLESS_LOCKED)) {
            return session.queryByIds(
                    ids, byId -> dialect.sql(Syntax.UNLESS_LOCKED, select.apply(byId)), row -> row.getLong(1));
        }
        if (dialect.lacks(Syntax.DIRTY_READS)) {
            return ids;
        }
        beginAnew(session, Syntax.DIRTY_READS);
        List<Long> free = session.queryByIds(ids, select, row -> row.getLong(1));
        beginAnew(session, Syntax.BEGIN);
        return free;
    }

    private static void beginAnew(Session session, Syntax isolation) throws SQLException {
        session.connection().rollback();
        session.execute(session.dialect().sql(isolation));
    }
}
