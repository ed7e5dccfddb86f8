package io.outboxee.internal.store.jdbc.search;

import io.outboxee.internal.row.Parking;
import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.admin.BlockedKey;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.admin.Page;
import io.outboxee.internal.store.admin.RowOutline;
import io.outboxee.internal.store.admin.Search;
import io.outboxee.internal.store.admin.Selection;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@link Search} in SQL. The two tables have the same columns, and differ only in their indexes. */
public final class JdbcSearch implements Search {

    private static final int IDS_PER_STATEMENT = 512;

    private final Database table;
    private final boolean hasCopies;
    private final String outboxIdColumn;
    private final String queueColumn;

    private JdbcSearch(Database table, boolean hasCopies) {
        this.table = table;
        this.hasCopies = hasCopies;
        outboxIdColumn = hasCopies ? "outbox_id" : "id";
        queueColumn = hasCopies ? ", subscription" : "";
    }

    public static Search ofOutbox(Database outbox) {
        return new JdbcSearch(outbox, false);
    }

    public static Search ofCopies(Database outbox) {
        return new JdbcSearch(outbox.on(outbox.table().deliveries()), true);
    }

    /** First an index alone gives the step's outbox ids. Only then are the rows with those ids read and checked. */
    @Override
    public Page<RowOutline> next(Selection selection, IdSpan span, int wanted) throws SQLException {
        return table.inOwnTransaction(session -> {
            SearchPlan plan = hasCopies
                    ? SearchPlan.ofCopies(session, selection)
                    : SearchPlan.ofOutbox(session.dialect(), selection);
            TextChecks texts = new TextChecks(selection);
            Page<Long> step = IdRange.firstIds(
                    session, plan.ranges(), span, plan.rangesSuffice() && texts.areNone() ? wanted : WINDOW);
            List<Optional<RowOutline>> checked = read(
                    session,
                    step.found().stream().distinct().toList(),
                    texts.columns(session.dialect()),
                    plan.condition(),
                    row -> texts.passed(outline(row), row));
            return new Page<>(checked.stream().flatMap(Optional::stream).toList(), step.rest());
        });
    }

    @Override
    public List<RowOutline> outlines(List<Long> outboxIds) throws SQLException {
        return table.inOwnTransaction(session -> read(session, outboxIds, "", Rows.HAS_KNOWN_STATUS, this::outline));
    }

    /**
     * Reads the rows with these outbox ids that meet a condition: the columns of an outline, then {@code moreColumns}.
     */
    private <T> List<T> read(
            Session session, List<Long> outboxIds, String moreColumns, Sql condition, Session.RowReader<T> reader)
            throws SQLException {
        String columns = "id, " + outboxIdColumn + " AS origin, event_id, event_type, status AS state" + queueColumn
                + moreColumns;
        List<T> all = new ArrayList<>();
        for (List<Long> piece : Sql.chunks(outboxIds, IDS_PER_STATEMENT)) {
            Sql byId = session.dialect().in(outboxIdColumn, piece);
            all.addAll(session.query(
                    hasCopies
                            ? Sql.of(
                                    "SELECT " + columns + " ?",
                                    session.from(Index.OUTBOX, "? AND ?", byId, Session.filter(condition)))
                            : session.selectWhere(byId, columns, condition),
                    reader));
        }
        return all;
    }

    private RowOutline outline(ResultSet row) throws SQLException {
        return new RowOutline(
                new RowRef(queueOf(row), row.getLong(1)),
                row.getLong(2),
                row.getString(3),
                row.getString(4),
                Rows.status(row.getString(5)),
                null);
    }

    private @Nullable String queueOf(ResultSet row) throws SQLException {
        return hasCopies ? row.getString("subscription") : null;
    }

    @Override
    public List<RowState> rows(List<Long> ids) throws SQLException {
        if (ids.isEmpty()) {
            return List.of();
        }
        return table.inOwnTransaction(session -> {
            // Rows reads outbox_id only for a session on a queue. Rows are found by id, so any queue will do.
            String columns = Rows.stateColumns(hasCopies ? session.on(session.table(), "any") : session) + queueColumn;
            return session.queryByIds(
                    ids,
                    byId -> session.selectWhere(byId, columns, Rows.HAS_KNOWN_STATUS),
                    row -> Rows.state(row).in(queueOf(row)));
        });
    }

    @Override
    public List<BlockedKey> blockedKeys(@Nullable String queue, int limit) throws SQLException {
        return (queue == null ? table : table.of(queue)).inOwnTransaction(session -> {
            Dialect dialect = session.dialect();
            Sql parked =
                    session.fromPending("claimed_until = ? GROUP BY partition_key", dialect.time(Parking.BEHIND_KEY));
            Sql failed = session.fromKey(Sql.of("p.parked_key"), Status.FAILED, "");
            // The "+ 0" keeps the planner from answering MIN(id) with a walk along the primary key.
            Sql blocked = Sql.of(
                    "FROM (SELECT partition_key AS parked_key, COUNT(*) AS waiting, MAX(" + outboxIdColumn
                            + ") AS last_id ?) p" + " WHERE (SELECT MIN(" + outboxIdColumn
                            + " + 0) ?) < p.last_id ORDER BY p.waiting DESC, p.last_id",
                    parked,
                    failed);
            return session.query(
                    dialect.sql(
                            Syntax.FIRST_ROWS,
                            Sql.of("?", limit),
                            Sql.of("p.parked_key, p.waiting, (SELECT MIN(id + 0) ?)", failed),
                            blocked),
                    row -> new BlockedKey(row.getString(1), row.getLong(2), new RowRef(queue, row.getLong(3))));
        });
    }

    /**
     * A claim stores the event id before it leases a row, so only LaraFly and earlier releases leave a tried row without one.
     * Such a row has failed, or has a due time or a lease, or was handed back and so is at the head of the backlog.
     */
    @Override
    public List<Long> withoutEventId(int fromBacklog) throws SQLException {
        return table.inOwnTransaction(session -> {
            Dialect dialect = session.dialect();
            if (!session.execute(dialect.first(1, "id", session.from(Index.EVENT, "event_id IS NULL")))) {
                return List.of();
            }
            Sql lacksIt = Session.filter(Sql.of("event_id IS NULL"));
            // The failed rows come first, so that one which is replayed meanwhile is not missed.
            Set<Long> ids = new LinkedHashSet<>();
            for (Sql tried : List.of(
                    session.from(Index.CLAIM, dialect.hasStatus(Status.FAILED)),
                    session.fromPending("claimed_until < ?", dialect.time(Parking.BEHIND_KEY)))) {
                ids.addAll(session.numbers(Sql.of("SELECT id ? AND ?", tried, lacksIt)));
            }
            // The index has them in id order. An ORDER BY would make some servers sort them all.
            Sql backlog =
                    session.from(Index.FOREIGN, "?", dialect.sql(Syntax.NOT_ADOPTED, Sql.of("?", Long.MAX_VALUE)));
            ids.addAll(session.numbers(dialect.first(fromBacklog, "id", backlog)));
            return List.copyOf(ids);
        });
    }
}
