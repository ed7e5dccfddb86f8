package io.outboxee.internal.store.jdbc.search;

import io.outboxee.internal.row.EventIds;
import io.outboxee.internal.row.Parking;
import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.admin.BlockedKey;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.admin.Page;
import io.outboxee.internal.store.admin.Search;
import io.outboxee.internal.store.admin.Selection;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import io.outboxee.internal.store.jdbc.queue.CopyTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** {@link Search} in SQL. The two tables have the same columns, and differ only in their indexes. */
public record JdbcSearch(Database database) implements Search {
    private static final int IDS_PER_STATEMENT = 512;

    /** The indexes alone give the step's outbox ids. Rows are read only for a condition that no index serves. */
    @Override
    public Page<Long> next(Selection selection, IdSpan span, int rows) throws SQLException {
        return database.inOwnTransaction(outbox -> {
            SearchPlan plan = new SearchPlan(selection, outbox.dialect());
            Page<Long> step = IdRange.firstIds(
                    outbox, plan.ranges(outbox.on(outbox.table().deliveries(), null)), span, rows);
            Set<Long> ids = new LinkedHashSet<>(step.found());
            if (!plan.unindexedChecks().isEmpty()) {
                ids.retainAll(new HashSet<>(inBothTables(
                        outbox,
                        List.copyOf(ids),
                        table -> Sql.of(outboxId(table)),
                        plan.condition(),
                        row -> row.getLong(1))));
            }
            return new Page<>(List.copyOf(ids), step.rest());
        });
    }

    @Override
    public List<Candidate> candidates(Selection selection, List<Long> outboxIds, boolean withPayloads)
            throws SQLException {
        return database.inOwnTransaction(outbox -> inBothTables(
                outbox,
                outboxIds,
                table -> Sql.of(
                        (withPayloads ? Rows.stateColumns(table) : Rows.stateColumnsWithoutPayload(table))
                                + (table.subscription() == null ? ", NULL AS subscription" : ", subscription")
                                + ", CASE WHEN ? THEN 1 ELSE 0 END AS meets",
                        new SearchPlan(selection, outbox.dialect()).condition()),
                Rows.HAS_KNOWN_STATUS,
                row -> new Candidate(Rows.state(row).in(row.getString("subscription")), row.getInt("meets") == 1)));
    }

    /**
     * Reads the outbox rows and the copies that have these outbox ids and meet a condition. The outbox comes first, so that a
     * row which is copied between two statements is not missed.
     *
     * @param columns is given a session on the outbox, or on some queue of copies
     */
    private static <T> List<T> inBothTables(
            Session outbox,
            List<Long> outboxIds,
            Function<Session, Sql> columns,
            Sql condition,
            Session.RowReader<T> reader)
            throws SQLException {
        Session copies = CopyTable.queue(outbox, "any");
        List<T> all = new ArrayList<>();
        for (Session table : List.of(outbox, copies)) {
            String hinted = table.subscription() == null
                    ? outbox.dialect().text(Syntax.SEEKING, outbox.through(Index.PRIMARY))
                    : copies.through(Index.OUTBOX);
            for (List<Long> piece : Sql.chunks(outboxIds, IDS_PER_STATEMENT)) {
                Sql where = Sql.of("? AND ?", outbox.dialect().in(outboxId(table), piece), Session.filter(condition));
                all.addAll(outbox.query(
                        Sql.of("SELECT ? FROM " + hinted + " WHERE ?", columns.apply(table), where), reader));
            }
        }
        return all;
    }

    private static String outboxId(Session table) {
        return table.subscription() == null ? "id" : "outbox_id";
    }

    @Override
    public List<BlockedKey> blockedKeys(@Nullable String queue, int limit) throws SQLException {
        return database.inOwnTransaction(outbox -> {
            Session session = queue == null ? outbox : CopyTable.queue(outbox, queue);
            String outboxIdColumn = outboxId(session);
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

    @Override
    public void forEachDerivedId(int fromBacklog, ObjLongConsumer<String> action) throws SQLException {
        for (List<Long> ids : Sql.chunks(withoutEventId(fromBacklog), IDS_PER_STATEMENT)) {
            for (StoredRow row : database.inOwnTransaction(session -> session.queryByIds(
                    ids,
                    byId -> session.selectWhere(byId, Rows.storedColumns(session), Rows.HAS_KNOWN_STATUS),
                    each -> Rows.stored(each, false)))) {
                String payload = row.payload() != null
                        ? row.payload()
                        : database.inOwnTransaction(session -> Rows.payload(session, row.id()))
                                .orElse("");
                action.accept(EventIds.of(row, payload), row.id());
            }
        }
    }

    /**
     * A claim stores the event id before it leases a row, so only LaraFly and earlier releases leave a tried row without one.
     * Such a row has failed, or has a due time or a lease, or was handed back and so is at the head of the backlog.
     */
    private List<Long> withoutEventId(int fromBacklog) throws SQLException {
        return database.inOwnTransaction(session -> {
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
