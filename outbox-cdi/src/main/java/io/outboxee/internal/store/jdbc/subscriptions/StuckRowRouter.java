package io.outboxee.internal.store.jdbc.subscriptions;

import io.outboxee.OutboxFilter;
import io.outboxee.internal.model.IdSpan;
import io.outboxee.internal.model.Page;
import io.outboxee.internal.model.Parking;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.RoutedRow;
import io.outboxee.internal.model.RowState;
import io.outboxee.internal.model.Selection;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.store.Routing;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.ordering.KeyHeads;
import io.outboxee.internal.store.jdbc.search.JdbcSearch;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Routes the outbox rows that no claim takes: failed ones, and those that wait for the broker or for a retry. */
final class StuckRowRouter {
    private static final OutboxFilter FAILED = OutboxFilter.failed();

    private final Database database;
    private final RegistryTable table;
    // Goes round the failed rows, so that those which cannot be routed do not hide the rest.
    private volatile IdSpan rest = IdSpan.oldestFirst(FAILED);

    StuckRowRouter(Database database, RegistryTable table) {
        this.database = database;
        this.table = table;
    }

    int route(Routing routing, boolean retrying, Instant now) throws SQLException {
        Page<Long> failed =
                new JdbcSearch(database).next(new Selection(FAILED, null, List.of()), rest, SubscriptionStore.STEP);
        List<RoutedRow> routes =
                database.inOwnTransaction(session -> route(session, routing, failed.found(), retrying, now));
        if (routes.isEmpty()) {
            rest = Objects.requireNonNullElse(failed.rest(), IdSpan.oldestFirst(FAILED));
            return 0;
        }
        routing.routed(routes);
        new KeyHeads(database)
                .releaseHeads(
                        routes.stream()
                                .map(route -> route.row().stored().key())
                                .filter(Objects::nonNull)
                                .collect(Collectors.toSet()),
                        true);
        return routes.size();
    }

    private List<RoutedRow> route(Session session, Routing routing, List<Long> failed, boolean retrying, Instant now)
            throws SQLException {
        Dialect dialect = session.dialect();
        Sql broker = dialect.time(Parking.FOR_BROKER);
        // A delayed row has no key, and a retry without one holds up nobody.
        Sql waiting = session.fromPending(
                "claimed_until >= ? AND claimed_until <= ? AND ?",
                retrying ? dialect.time(now) : broker,
                broker,
                Session.filter(
                        Sql.of("claimed_by IS NULL AND (partition_key IS NOT NULL OR claimed_until = ?)", broker)));
        List<Long> ids = new ArrayList<>(failed);
        ids.addAll(session.numbers(dialect.first(SubscriptionStore.STEP, "id", waiting)));
        Sql stuck = Sql.of("status = 'FAILED' OR (status = 'PENDING' AND claimed_by IS NULL)");
        List<RowState> rows = session.queryByIds(
                ids, byId -> session.selectWhere(byId, Rows.stateColumns(session), stuck), Rows::state);
        rows.sort(Comparator.comparingLong(RowState::id));
        List<RowState> first = KeyHeads.withNoneAhead(session, rows);
        Registry registry = table.read(session);
        CopyTable copies = new CopyTable(session);
        if (first.isEmpty() || routing.mode(registry, copies) != Routing.Mode.ROUTED) {
            return List.of();
        }
        return session.atomically(() -> {
            List<RoutedRow> routes = lock(session, routing.route(registry, copies, first));
            OutboxGate.copy(copies, routes, now);
            session.updateByIds(
                    routes.stream().map(route -> route.row().id()).toList(),
                    Sql.of(
                            "status = 'PUBLISHED', processed_at = CURRENT_TIMESTAMP, failed_at = NULL, settled_at = ?, claimed_by = NULL, claimed_until = NULL, delivery = NULL",
                            dialect.time(now)),
                    Sql.of("1 = 1"));
            return routes;
        });
    }

    /** Those whose row is still as it was read, and whose key has lost no earlier row to somebody else. */
    private static List<RoutedRow> lock(Session session, List<RoutedRow> routes) throws SQLException {
        List<RoutedRow> won = new ArrayList<>();
        Set<String> lostKeys = new HashSet<>();
        for (RoutedRow route : routes) {
            RowState row = route.row();
            String key = row.stored().key();
            Sql unchanged = Sql.of(
                    "status = '" + row.status() + "' AND attempts = ?"
                            + (row.status() == Status.FAILED ? "" : " AND claimed_by IS NULL"),
                    row.stored().attempts());
            if (!lostKeys.contains(key)
                    && session.updateByIds(List.of(row.id()), Sql.of("claimed_by = 'router'"), unchanged) == 1) {
                won.add(route);
            } else if (key != null) {
                lostKeys.add(key);
            }
        }
        return won;
    }
}
