package io.outboxee.internal.store.jdbc.search;

import io.outboxee.internal.model.BlockedKey;
import io.outboxee.internal.model.FailedRow;
import io.outboxee.internal.model.IdSpan;
import io.outboxee.internal.model.Page;
import io.outboxee.internal.model.Parking;
import io.outboxee.internal.model.RowRef;
import io.outboxee.internal.model.RowState;
import io.outboxee.internal.model.Selection;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.store.Search;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@link Search} in SQL. */
public final class JdbcSearch implements Search {

    private static final Sql ALWAYS = Sql.of("1 = 1");

    private final Database database;

    public JdbcSearch(Database database) {
        this.database = database;
    }

    @Override
    public Page<Long> next(Selection selection, IdSpan span, int wanted) throws SQLException {
        return database.inOwnTransaction(session -> {
            Walk walk = new Walk(session, SearchPlan.ranges(selection, session.dialect()));
            List<Sql> checks = SearchPlan.checks(selection, session.dialect());
            TextChecks texts = new TextChecks(selection);
            if (checks.isEmpty() && texts.areNone()) {
                return walk.ids(span, ALWAYS, wanted);
            }
            Page<Long> window = walk.ids(span, ALWAYS, WINDOW);
            if (window.found().isEmpty()) {
                return window;
            }
            IdSpan seen = span.through(window.found().get(window.found().size() - 1));
            Sql condition = checks.isEmpty() ? ALWAYS : Session.filter(Sql.join(" AND ", checks));
            List<Long> matches = texts.areNone()
                    ? walk.ids(seen, condition, wanted).found()
                    : walk.passing(seen, condition, texts).limit(wanted).toList();
            return new Page<>(matches, matches.size() == wanted ? span.past(matches.get(wanted - 1)) : window.rest());
        });
    }

    @Override
    public Page<FailedRow> failures(IdSpan span) throws SQLException {
        return database.inOwnTransaction(
                session -> new Walk(session, IdRange.withStatus(session.dialect(), Status.FAILED)).failures(span));
    }

    @Override
    public Page<Long> withoutEventId(Status status, IdSpan span) throws SQLException {
        return database.inOwnTransaction(session -> {
            Dialect dialect = session.dialect();
            Sql any = session.from(Index.EVENT, "event_id IS NULL");
            if (session.query(dialect.first(1, "id", any), row -> true).isEmpty()) {
                return new Page<>(List.of(), null);
            }
            Walk walk = new Walk(session, IdRange.withStatus(dialect, status));
            Page<Long> window = walk.ids(span, ALWAYS, WINDOW);
            IdSpan seen =
                    window.rest() == null ? span : span.through(window.found().get(WINDOW - 1));
            return new Page<>(
                    walk.ids(seen, Session.filter(Sql.of("event_id IS NULL")), WINDOW)
                            .found(),
                    window.rest());
        });
    }

    @Override
    public List<RowState> rows(List<Long> ids) throws SQLException {
        if (ids.isEmpty()) {
            return List.of();
        }
        List<RowState> rows = database.inOwnTransaction(session -> session.queryByIds(
                ids,
                byId -> session.selectWhere(byId, Rows.stateColumns(session), Rows.HAS_KNOWN_STATUS),
                Rows::state));
        rows.sort(Comparator.comparingLong(RowState::id).reversed());
        return rows;
    }

    @Override
    public List<BlockedKey> blockedKeys(int limit) throws SQLException {
        return database.inOwnTransaction(session -> {
            Dialect dialect = session.dialect();
            String turn = session.subscription() == null ? "id" : "outbox_id";
            Sql parked =
                    session.fromPending("claimed_until = ? GROUP BY partition_key", dialect.time(Parking.BEHIND_KEY));
            Sql failed = session.fromKey(Sql.of("p.parked_key"), Status.FAILED, "");
            // MIN(id) of the bare column could be sought along the primary key.
            Sql blocked = Sql.of(
                    "FROM (SELECT partition_key AS parked_key, COUNT(*) AS waiting, MAX(" + turn + ") AS last_id ?) p"
                            + " WHERE (SELECT MIN(" + turn + " + 0) ?) < p.last_id ORDER BY p.waiting DESC, p.last_id",
                    parked,
                    failed);
            return session.query(
                    dialect.sql(
                            Syntax.FIRST_ROWS,
                            Sql.of("?", limit),
                            Sql.of("p.parked_key, p.waiting, (SELECT MIN(id + 0) ?)", failed),
                            blocked),
                    row -> new BlockedKey(
                            row.getString(1), row.getLong(2), new RowRef(session.subscription(), row.getLong(3))));
        });
    }

    /** Reads several index ranges as one. */
    record Walk(Session session, List<IdRange> ranges) {

        Page<Long> ids(IdSpan span, Sql condition, int limit) throws SQLException {
            return read("id", span, condition, limit, row -> row.getLong(1), id -> id);
        }

        Stream<Long> passing(IdSpan window, Sql condition, TextChecks texts) throws SQLException {
            String columns = "id" + texts.columns(session.dialect());
            Session.RowReader<Map.Entry<Long, Boolean>> reader =
                    row -> Map.entry(row.getLong(1), texts.pass(row, null));
            return read(columns, window, condition, WINDOW, reader, Map.Entry::getKey).found().stream()
                    .filter(Map.Entry::getValue)
                    .map(Map.Entry::getKey);
        }

        Page<FailedRow> failures(IdSpan span) throws SQLException {
            Causes causes = new Causes();
            Session.RowReader<FailedRow> reader =
                    row -> new FailedRow(row.getLong(1), causes.of(row, null), RowRef.inOutbox(row.getLong(1)));
            return read("id, " + Causes.columns(session.dialect()), span, ALWAYS, WINDOW, reader, FailedRow::id);
        }

        <T> Page<T> read(
                String columns,
                IdSpan span,
                Sql condition,
                int limit,
                Session.RowReader<T> reader,
                Function<T, Long> id)
                throws SQLException {
            List<T> all = new ArrayList<>();
            for (IdRange range : ranges) {
                all.addAll(session.query(range.first(session, columns, span, condition, limit), reader));
            }
            Comparator<T> ascending = Comparator.comparing(id);
            // A row that is claimed between two statements shows up in two ranges.
            List<T> found = all.stream()
                    .distinct()
                    .sorted(span.newestFirst() ? ascending.reversed() : ascending)
                    .limit(limit)
                    .toList();
            return new Page<>(found, found.size() < limit ? null : span.past(id.apply(found.get(limit - 1))));
        }
    }
}
