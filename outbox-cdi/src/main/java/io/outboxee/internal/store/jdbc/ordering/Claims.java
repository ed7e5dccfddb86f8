package io.outboxee.internal.store.jdbc.ordering;

import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.model.Change;
import io.outboxee.internal.model.Claim;
import io.outboxee.internal.model.ClaimRequest;
import io.outboxee.internal.model.Frontier;
import io.outboxee.internal.model.Parking;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.RoutedRow;
import io.outboxee.internal.model.StoredRow;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Leases;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Feature;
import io.outboxee.internal.store.jdbc.ordering.ClaimGate.Admission;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Leases rows. A claim reads two index ranges and the first rows of each key it meets, so it costs the batch alone. */
public final class Claims {

    private final Database database;
    private final ClaimStrategy configured;
    private final ClaimGate gate;

    public Claims(Database database, ClaimStrategy configured, ClaimGate gate) {
        this.gate = gate;
        this.database = database;
        this.configured = configured;
    }

    /** The one in use. Throws, naming the server and its version, if that cannot run a forced one. */
    public ClaimStrategy strategy() throws SQLException {
        ClaimStrategy best = database.dialect().bestStrategy();
        if (configured == ClaimStrategy.AUTO) {
            return best;
        }
        if (configured == best || configured == ClaimStrategy.OPTIMISTIC_LEASE) {
            return configured;
        }
        throw new SQLException("firefly.eda.database.claim-strategy is " + configured.label() + ", which "
                + database.server() + " cannot run; use auto or " + best.label());
    }

    /** Commits its leases before it returns. If it throws, it may have: see {@link #abandon}. */
    public Claim claim(ClaimRequest request) throws SQLException {
        ClaimStrategy strategy = strategy();
        ClaimRequest first = gate.expectsRouting() ? request.inStrictOrder() : request;
        Draft draft = database.inOwnTransaction(session -> lease(session, first, strategy));
        if (!draft.routes.isEmpty()) {
            gate.routed(draft.routes);
        }
        boolean more = draft.plan.leavesMore()
                || draft.rows.size() + draft.routes.size()
                        < draft.plan.toLease().size();
        if (!draft.plan.hasKeys()) {
            return new Claim(draft.rows, 0, more, draft.plan.frontier(), draft.registry);
        }
        return database.inOwnTransaction(session -> confirm(session, draft.request, draft, more))
                .with(draft.registry);
    }

    /** Frees whatever a claim leased before it failed, which would otherwise wait out its lease. */
    public void abandon(ClaimRequest request) throws SQLException {
        database.inOwnTransaction(session -> {
            Sql leased = session.fromPending(
                    "claimed_until = ? AND claimed_by = ?", session.dialect().time(request.until()), request.token());
            List<Long> ids = session.numbers(Sql.of("SELECT id ?", leased));
            return Leases.apply(session, request.token(), ids, Change.HAND_BACK, request.now());
        });
    }

    private Draft lease(Session session, ClaimRequest request, ClaimStrategy strategy) throws SQLException {
        ClaimPlan plan = new ClaimPlan(request, Window.pick(session, request, strategy));
        plan.decide(FirstRows.read(session, plan.rowsWanted(), request.blockOnFailure()));

        Admission admission =
                gate.admit(session, plan.hasKeys() || !plan.toLease().isEmpty());
        if (admission instanceof Admission.Closed) {
            ClaimRequest nothing = request.fromTheStart().inStrictOrder();
            return new Draft(nothing, new ClaimPlan(nothing, Window.EMPTY), List.of(), List.of(), Registry.EMPTY);
        }
        if (admission instanceof Admission.Open open) {
            park(session, request, plan);
            return new Draft(
                    request,
                    plan,
                    take(session, request, plan, lockable(session, plan, strategy)),
                    List.of(),
                    open.registry());
        }
        if (!request.equals(request.inStrictOrder())) {
            return lease(session, request.inStrictOrder(), strategy);
        }
        return session.atomically(() -> route(session, request, plan, strategy, (Admission.Routed) admission));
    }

    /** A lock holds a row until this commits, so where there are locks only the rows that stay behind are leased. */
    private static Draft route(
            Session session, ClaimRequest request, ClaimPlan plan, ClaimStrategy strategy, Admission.Routed routed)
            throws SQLException {
        park(session, request, plan);
        boolean locks = strategy == ClaimStrategy.SKIP_LOCKED;
        List<Long> ids = lockable(session, plan, strategy);
        List<StoredRow> rows = locks ? lock(session, request, plan, ids) : take(session, request, plan, ids);
        Set<Long> behindGaps = plan.behindGaps(idsOf(rows));
        List<RoutedRow> routes = routed.router()
                .run(rows.stream().filter(row -> !behindGaps.contains(row.id())).toList());
        Set<Long> gone =
                idsOf(routes.stream().map(route -> route.row().stored()).toList());
        Leases.publishLocked(session, gone.stream().sorted().toList(), request.now());
        List<StoredRow> left =
                rows.stream().filter(row -> !gone.contains(row.id())).toList();
        if (locks) {
            left = take(session, request, plan, left.stream().map(StoredRow::id).toList());
        }
        return new Draft(request, plan, left, routes, Registry.EMPTY);
    }

    private static void park(Session session, ClaimRequest request, ClaimPlan plan) throws SQLException {
        if (!plan.toPark().isEmpty()) {
            Dialect dialect = session.dialect();
            session.updateByIds(
                    ids(plan.toPark()),
                    Sql.of("claimed_by = NULL, claimed_until = ?", dialect.time(Parking.BEHIND_KEY)),
                    Sql.of("status = 'PENDING' AND (? OR ?)", Window.IS_FRESH, Window.isDue(dialect, request)));
        }
    }

    private static Sql claimable(Dialect dialect, ClaimRequest request) {
        return Sql.of(
                "status = 'PENDING' AND (? OR ? OR claimed_until = ?)",
                Window.IS_FRESH,
                Window.isDue(dialect, request),
                dialect.time(Parking.BEHIND_KEY));
    }

    // Two claims that each waited for a row in the other's window would deadlock.
    private static List<Long> lockable(Session session, ClaimPlan plan, ClaimStrategy strategy) throws SQLException {
        List<Long> ids = ids(plan.toLease());
        if (strategy != ClaimStrategy.OPTIMISTIC_LEASE) {
            List<Long> open =
                    ids(plan.toLease().stream().filter(plan::isOpenToOthers).toList());
            Set<Long> lockedByOthers = new HashSet<>(open);
            session.queryByIds(
                            open,
                            byId -> Window.select(session, open.size(), "id", Index.PRIMARY, byId, strategy),
                            row -> row.getLong(1))
                    .forEach(lockedByOthers::remove);
            if (!lockedByOthers.isEmpty()) {
                ids.removeAll(lockedByOthers);
                ids.removeAll(plan.behindGaps(new HashSet<>(ids)));
            }
        }
        return ids;
    }

    private static List<StoredRow> lock(Session session, ClaimRequest request, ClaimPlan plan, List<Long> ids)
            throws SQLException {
        String columns = Rows.storedColumns(session);
        Sql claimable = claimable(session.dialect(), request);
        return read(session, plan, ids, byId -> Sql.of("? FOR UPDATE", session.selectWhere(byId, columns, claimable)));
    }

    private static List<StoredRow> take(Session session, ClaimRequest request, ClaimPlan plan, List<Long> ids)
            throws SQLException {
        if (ids.isEmpty()) {
            return List.of();
        }
        Dialect dialect = session.dialect();
        String columns = Rows.storedColumns(session);
        Sql claimable = claimable(dialect, request);
        Sql lease = Sql.of("claimed_by = ?, claimed_until = ?", request.token(), dialect.time(request.until()));
        if (dialect.has(Feature.UPDATE_RETURNING)) {
            return read(
                    session,
                    plan,
                    ids,
                    byId -> Sql.of("? RETURNING " + columns, session.updateWhere(byId, lease, claimable)));
        }
        session.updateByIds(ids, lease, claimable);
        return read(session, plan, ids, byId -> session.selectWhere(byId, columns, Leases.heldBy(request.token())));
    }

    private static List<StoredRow> read(Session session, ClaimPlan plan, List<Long> ids, Function<Sql, Sql> query)
            throws SQLException {
        List<StoredRow> rows = session.queryByIds(ids, query, row -> Rows.stored(row, plan.takesOver(row.getLong(1))));
        rows.sort(Comparator.comparingLong(StoredRow::id));
        return rows;
    }

    /**
     * Looks again, now that others can see our leases and parked rows. Of two transactions that each commit and then
     * look, at least one sees the other.
     */
    private static Claim confirm(Session session, ClaimRequest request, Draft draft, boolean more) throws SQLException {
        Set<String> keys = keysOf(draft.rows);
        Set<String> contested = KeyHeads.leasedByOthers(session, keys, request);
        List<StoredRow> routed =
                draft.routes.stream().map(route -> route.row().stored()).toList();
        Set<Long> behindGaps = draft.plan.behindGaps(
                idsOf(Stream.concat(draft.rows.stream(), routed.stream()).toList()));
        List<StoredRow> kept = new ArrayList<>();
        List<Long> givenBack = new ArrayList<>();
        for (StoredRow row : draft.rows) {
            if (contested.contains(row.key()) || behindGaps.contains(row.id())) {
                givenBack.add(row.id());
            } else {
                kept.add(row);
            }
        }
        // The other claim may be giving back too. A random pause keeps the two from meeting again.
        Duration pause = Duration.ofMillis(ThreadLocalRandom.current().nextLong(50, 250));
        Leases.apply(
                session,
                request.token(),
                givenBack,
                Change.waitUntil(request.now().plus(pause)),
                request.now());

        Set<String> parked = draft.plan.toPark().stream()
                .map(UnfinishedRow::key)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        parked.addAll(keysOf(routed));
        parked.removeAll(keysOf(kept));
        int released = KeyHeads.releaseHeads(session, parked, request.blockOnFailure());
        return new Claim(
                kept,
                draft.plan.toPark().size(),
                more || released > 0,
                released > 0 ? Frontier.UNKNOWN : draft.plan.frontier());
    }

    private static Set<String> keysOf(List<StoredRow> rows) {
        return rows.stream().map(StoredRow::key).filter(Objects::nonNull).collect(Collectors.toSet());
    }

    private static List<Long> ids(List<UnfinishedRow> rows) {
        return rows.stream().map(UnfinishedRow::id).sorted().collect(Collectors.toCollection(ArrayList::new));
    }

    private static Set<Long> idsOf(List<StoredRow> rows) {
        return rows.stream().map(StoredRow::id).collect(Collectors.toSet());
    }

    private record Draft(
            ClaimRequest request, ClaimPlan plan, List<StoredRow> rows, List<RoutedRow> routes, Registry registry) {}
}
