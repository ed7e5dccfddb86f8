package io.outboxee.internal.store.jdbc.search;

import io.outboxee.OutboxFilter;
import io.outboxee.internal.model.BlockedKey;
import io.outboxee.internal.model.CopiedEvents;
import io.outboxee.internal.model.ErrorCause;
import io.outboxee.internal.model.FailedRow;
import io.outboxee.internal.model.IdSpan;
import io.outboxee.internal.model.Page;
import io.outboxee.internal.model.RowOutline;
import io.outboxee.internal.model.RowRef;
import io.outboxee.internal.model.RowState;
import io.outboxee.internal.model.Selection;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.store.CopySearch;
import io.outboxee.internal.store.Search;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Feature;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** {@link CopySearch} in SQL. */
public final class JdbcCopySearch implements CopySearch {

    private static final String OUTLINE = "id, subscription, outbox_id, event_id, status";
    private static final Selection FAILED = new Selection(OutboxFilter.failed(), null, List.of());
    private static final int IDS_PER_STATEMENT = 512;

    private final Database outbox;
    private final Database copies;

    public JdbcCopySearch(Database outbox) {
        this.outbox = outbox;
        copies = outbox.on(outbox.table().deliveries());
    }

    public Database of(String subscription) {
        return copies.of(subscription);
    }

    // One seek for each name, however many copies it has.
    @Override
    public Set<String> subscriptions() throws SQLException {
        return copies.inOwnTransaction(session -> {
            Dialect dialect = session.dialect();
            List<String> indexed = dialect.has(Feature.PARTIAL_CLAIM_INDEX)
                    ? List.of(dialect.hasStatus(Status.PENDING), dialect.hasStatus(Status.FAILED))
                    : List.of("1 = 1");
            Set<String> names = new TreeSet<>();
            for (String condition : indexed) {
                List<String> last = List.of("");
                while (!last.isEmpty()) {
                    Sql later = session.from(
                            Index.CLAIM, condition + " AND subscription > ? ORDER BY subscription", last.get(0));
                    last = session.query(dialect.first(1, "subscription", later), row -> row.getString(1));
                    names.addAll(last);
                }
            }
            return names;
        });
    }

    @Override
    public Page<RowOutline> next(Selection selection, IdSpan span) throws SQLException {
        TextChecks texts = new TextChecks(selection);
        Page<Optional<RowOutline>> window = window(
                selection,
                span,
                texts.columns(copies.dialect()),
                row -> texts.pass(row, row.getString(2)) ? Optional.of(outline(row)) : Optional.empty());
        return new Page<>(window.found().stream().flatMap(Optional::stream).toList(), window.rest());
    }

    @Override
    public Page<FailedRow> failures(IdSpan span) throws SQLException {
        Causes causes = new Causes();
        Page<Map.Entry<RowOutline, ErrorCause>> window = window(
                FAILED,
                span,
                ", " + Causes.columns(copies.dialect()),
                row -> Map.entry(outline(row), causes.of(row, row.getString(2))));
        Map<String, FailedRow> distinct = new HashMap<>();
        for (Map.Entry<RowOutline, ErrorCause> failure : window.found()) {
            RowOutline copy = failure.getKey();
            distinct.putIfAbsent(
                    copy.outboxId() + " " + copy.row().subscription() + " " + copy.eventId(),
                    new FailedRow(copy.outboxId(), failure.getValue(), copy.row()));
        }
        return new Page<>(List.copyOf(distinct.values()), window.rest());
    }

    private <T> Page<T> window(Selection selection, IdSpan span, String moreColumns, Session.RowReader<T> reader)
            throws SQLException {
        Optional<String> only = selection.filter().subscription();
        Set<String> names = only.isPresent() ? Set.of(only.get()) : subscriptions();
        return copies.inOwnTransaction(session -> {
            Dialect dialect = session.dialect();
            String columns = OUTLINE + moreColumns;
            List<Sql> checks = SearchPlan.checksOfCopy(selection, dialect);
            checks.add(within(span));
            Sql condition = Sql.join(" AND ", checks);
            Optional<List<Long>> few = few(session, selection, names);
            if (few.isPresent()) {
                return new Page<>(
                        session.queryByIds(few.get(), byId -> session.selectWhere(byId, columns, condition), reader),
                        null);
            }
            Sql inOrder = session.from(
                    Index.OUTBOX, "? ORDER BY outbox_id" + (span.newestFirst() ? " DESC" : ""), within(span));
            List<Long> ids = session.numbers(dialect.first(Search.WINDOW, "outbox_id", inOrder));
            if (ids.isEmpty()) {
                return new Page<>(List.of(), null);
            }
            long last = ids.get(ids.size() - 1);
            Sql matches = session.from(Index.OUTBOX, "? AND ?", within(span.through(last)), Session.filter(condition));
            return new Page<>(
                    session.query(Sql.of("SELECT " + columns + " ?", matches), reader),
                    ids.size() < Search.WINDOW ? null : span.past(last));
        });
    }

    /** All candidates, if an index has less than a window of them. It does not have them in the order of outbox ids. */
    private static Optional<List<Long>> few(Session session, Selection selection, Set<String> names)
            throws SQLException {
        OutboxFilter filter = selection.filter();
        List<Sql> ranges = new ArrayList<>();
        if (filter.eventId().isPresent()) {
            ranges.add(
                    session.from(Index.EVENT, "event_id = ?", filter.eventId().get()));
        } else if (filter.partitionKey().isPresent()) {
            names.forEach(name -> ranges.add(session.on(session.table(), name)
                    .from(Index.KEY, "partition_key = ?", filter.partitionKey().get())));
        } else {
            List<Status> statuses = selection.status().map(List::of).orElse(List.of(Status.PENDING, Status.FAILED));
            for (Status status : statuses) {
                names.forEach(name -> ranges.add(session.on(session.table(), name)
                        .from(Index.CLAIM, session.dialect().hasStatus(status))));
            }
        }
        List<Long> ids = new ArrayList<>();
        for (Sql range : ranges) {
            ids.addAll(session.numbers(session.dialect().first(Search.WINDOW - ids.size(), "id", range)));
            if (ids.size() == Search.WINDOW) {
                return Optional.empty();
            }
        }
        // A copy that fails between two statements shows up in two ranges.
        return Optional.of(ids.stream().distinct().toList());
    }

    private static Sql within(IdSpan span) {
        return Sql.of("outbox_id > ? AND outbox_id < ?", span.above(), span.below());
    }

    @Override
    public List<RowOutline> outlines(List<Long> outboxIds) throws SQLException {
        return outbox.inOwnTransaction(session -> {
            // The outbox first, so that a row which is routed meanwhile is not missed.
            List<RowOutline> all = session.queryByIds(
                    outboxIds,
                    byId -> session.selectWhere(byId, "id, event_id, status", Rows.HAS_KNOWN_STATUS),
                    row -> new RowOutline(
                            RowRef.inOutbox(row.getLong(1)),
                            row.getLong(1),
                            row.getString(2),
                            Rows.status(row.getString(3))));
            Session table = session.on(copies.table(), null);
            for (List<Long> piece : Sql.chunks(outboxIds, IDS_PER_STATEMENT)) {
                Sql under = table.from(Index.OUTBOX, "?", table.dialect().in("outbox_id", piece));
                all.addAll(table.query(Sql.of("SELECT " + OUTLINE + " ?", under), JdbcCopySearch::outline));
            }
            return all;
        });
    }

    private static RowOutline outline(ResultSet row) throws SQLException {
        return new RowOutline(
                new RowRef(row.getString(2), row.getLong(1)),
                row.getLong(3),
                row.getString(4),
                Rows.status(row.getString(5)));
    }

    @Override
    public List<RowState> rows(List<Long> ids) throws SQLException {
        return copies.inOwnTransaction(session -> session.queryByIds(
                ids,
                byId -> session.selectWhere(
                        byId, Rows.stateColumns(session) + ", subscription, outbox_id", Rows.HAS_KNOWN_STATUS),
                row -> Rows.state(row)
                        .copiedFrom(new RowState.Origin(row.getString("subscription"), row.getLong("outbox_id")))));
    }

    @Override
    public List<BlockedKey> blockedKeys(String subscription, int limit) throws SQLException {
        return new JdbcSearch(of(subscription)).blockedKeys(limit);
    }

    @Override
    public long lastOutboxId() throws SQLException {
        return copies.inOwnTransaction(
                session -> session.numbers(Sql.of("SELECT MAX(outbox_id) FROM " + session.table()))
                        .get(0));
    }

    @Override
    public List<CopiedEvents> countEvents() throws SQLException {
        Function<Session, Sql> count =
                session -> Sql.of("SELECT e.any_failed, o.status, COUNT(*) FROM (SELECT outbox_id, event_id,"
                        + " MAX(CASE WHEN status = 'FAILED' THEN 1 ELSE 0 END) AS any_failed FROM " + session.table()
                        + " GROUP BY outbox_id, event_id) e LEFT JOIN " + session.locate(outbox.table())
                        + " o ON o.id = e.outbox_id AND o.event_id = e.event_id AND o." + Rows.HAS_KNOWN_STATUS.text()
                        + " GROUP BY e.any_failed, o.status");
        return copies.allowing(JdbcCounts.LONGEST_FULL_COUNT)
                .inOwnTransaction(session -> session.query(count.apply(session), row -> {
                    String inOutbox = row.getString(2);
                    return new CopiedEvents(
                            row.getInt(1) == 1 ? Status.FAILED : Status.PENDING,
                            inOutbox == null ? null : Rows.status(inOutbox),
                            row.getLong(3));
                }));
    }
}
