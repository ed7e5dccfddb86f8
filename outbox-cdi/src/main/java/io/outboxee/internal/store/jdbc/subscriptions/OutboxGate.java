package io.outboxee.internal.store.jdbc.subscriptions;

import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.RoutedRow;
import io.outboxee.internal.model.RowState;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.model.StoredRow;
import io.outboxee.internal.store.Routing;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import io.outboxee.internal.store.jdbc.ordering.ClaimGate;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;

/** Lets a claim on the outbox keep its rows, or routes them in the claim's own transaction. */
final class OutboxGate implements ClaimGate {
    private final RegistryTable table;
    private final Routing routing;
    private final Clock clock;
    private volatile boolean routedLast;

    OutboxGate(RegistryTable table, Routing routing, Clock clock) {
        this.clock = clock;
        this.table = table;
        this.routing = routing;
    }

    @Override
    public Admission admit(Session session, boolean hasRows) throws SQLException {
        if (!hasRows && routedLast) {
            return Admission.OPEN;
        }
        Registry registry = table.read(session);
        CopyTable copies = new CopyTable(session);
        Routing.Mode mode = routing.mode(registry, copies);
        routedLast = mode == Routing.Mode.ROUTED;
        return switch (mode) {
            case DIRECT -> Admission.OPEN;
            case CLOSED -> Admission.CLOSED;
            case ROUTED -> new Admission.Routed(rows -> route(copies, registry, rows));
        };
    }

    @Override
    public boolean expectsRouting() {
        return routedLast;
    }

    @Override
    public void routed(List<RoutedRow> routes) {
        routing.routed(routes);
    }

    private List<RoutedRow> route(CopyTable copies, Registry registry, List<StoredRow> rows) throws SQLException {
        List<RoutedRow> routes = routing.route(
                registry,
                copies,
                rows.stream()
                        .map(row -> new RowState(row, Status.PENDING, null, null, null, null))
                        .toList());
        copy(copies, routes, clock.instant());
        // A crash could only undo the routing as a whole, and no copy is delivered before its claim is on disk.
        Sql unsynced = copies.outbox().dialect().sql(Syntax.UNSYNCED_COMMIT);
        if (!unsynced.text().isEmpty() && routes.size() == rows.size()) {
            copies.outbox().execute(unsynced);
        }
        return routes;
    }

    static void copy(CopyTable copies, List<RoutedRow> routes, Instant now) throws SQLException {
        copies.identify(routes.stream().map(route -> route.row().stored()).toList());
        copies.insert(routes.stream().flatMap(route -> route.copies().stream()).toList(), 0, now);
    }
}
