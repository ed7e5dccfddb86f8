package io.outboxee.internal.consume.order;

import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.DeliveredRun;
import io.outboxee.internal.store.RowOperations;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.Settlement;
import io.outboxee.internal.store.Window;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Leases the rows of one queue whose turn it is. This is where a key's order comes from.
 *
 * <p>A key's <em>head</em> is its first unfinished row. A claim takes a <em>run</em>: the head and the rows that follow
 * it without a gap. No other claim takes a row of that key until the run is settled, because any such row has an
 * unfinished one before it. Rows that a claim meets behind a head are <em>parked</em>, so that no claim meets them again,
 * and whoever settles the head releases the next.
 *
 * <p>Two races are possible. A row that commits late, or is replayed, becomes the head while later rows are in a call.
 * And a head can be settled just as its follower is parked, so that nobody releases the follower. To catch both, each
 * side commits first and then reads again. Of two transactions that do so, at least one sees the other.
 *
 * <p>That second read also covers the key's copies. Only the claim that held the key before makes those, in the
 * transaction that ends its lease. So once the key is known to be ours, all of them are visible.
 */
public final class Claims {
    private static final int SHORTEST_PAUSE_MILLIS = 50;
    private static final int LONGEST_PAUSE_MILLIS = 250;

    private final RowTable table;
    private final String queue;
    private final Function<Registry, ClaimRules> rules;
    private final RandomGenerator random;

    public Claims(RowTable table, String queue, Function<Registry, ClaimRules> rules, RandomGenerator random) {
        this.table = table;
        this.queue = queue;
        this.rules = rules;
        this.random = random;
    }

    /** Commits its leases before it returns. If it throws, it may have: see {@link #abandon}. */
    public Claim claim(ClaimRequest request) throws SQLException {
        Draft draft = table.inTransaction(rows -> lease(rows, request));
        if (draft.needsAdoption) {
            table.inTransaction(rows -> {
                rows.adopt(draft.plan.lastId());
                // That misses a row which was settled once and then set back by hand, and every claim would stop at it.
                Optional<Long> met = draft.plan.firstToAdopt();
                if (met.isPresent()) {
                    rows.adopt(
                            rows.read(met.get()).map(RowState::stored).stream().toList());
                }
                return draft;
            });
            return new Claim(List.of(), 0, true, false, Frontier.UNKNOWN, draft.registry, new CopiesAhead());
        }
        if (!draft.plan.hasKeys()) {
            return new Claim(
                    draft.rows, 0, draft.leavesMore(), false, draft.plan.frontier(), draft.registry, new CopiesAhead());
        }
        return table.inTransaction(rows -> confirm(rows, request, draft));
    }

    /** Frees whatever a claim leased before it failed, which would otherwise wait out its lease. Counts the rows. */
    public int abandon(ClaimRequest request) throws SQLException {
        return table.inTransaction(rows -> rows.endLeases(
                rows.leasedBy(request.token(), request.until()).stream()
                        .map(row -> new Settlement(row.id(), row.key(), request.token(), Change.HAND_BACK, List.of()))
                        .toList(),
                request.now()));
    }

    private Draft lease(RowOperations rows, ClaimRequest request) throws SQLException {
        Window picked = rows.pick(request);
        ScheduledEvents.Requeued requeued = queue.equals(Registry.OUTBOX)
                ? ScheduledEvents.requeue(rows, picked, request.now())
                : new ScheduledEvents.Requeued(picked, false);
        ClaimPlan plan = new ClaimPlan(request, requeued.window());
        if (requeued.madeRows()) {
            plan.expectNewRows();
        }
        if (plan.isEmpty()) {
            return new Draft(plan, List.of(), Registry.EMPTY, false);
        }
        Registry registry = rows.registry();
        ClaimRules inForce = rules.apply(registry);
        if (!inForce.mayClaim()) {
            return new Draft(ClaimPlan.nothing(request), List.of(), registry, false);
        }
        // A row that LaraFly wrote has its key only in its headers, until adoption fills the key column. No later row
        // may be leased before that, as it might have the same key.
        OptionalLong adopted = plan.hasKeys() ? rows.adoptedUpTo(plan.lastId()) : OptionalLong.of(Long.MAX_VALUE);
        if (adopted.isEmpty() || plan.firstToAdopt().isPresent()) {
            return new Draft(plan, List.of(), registry, true);
        }
        plan.decide(
                rows.firstRows(plan.rowsWanted(), inForce.blocksOnFailure(queue)),
                Math.max(adopted.getAsLong(), plan.lastId()));
        rows.park(ids(plan.toPark().stream()), request.now());
        List<StoredRow> leased = new ArrayList<>(rows.lease(lockable(rows, plan), request, plan::takesOver));
        leased.sort(Comparator.comparingLong(StoredRow::outboxId).thenComparingLong(StoredRow::id));
        // Keys need a second reading of the registry. A run can reach past the window, to rows that are owed to a
        // listener that the first reading lacks. And the key's last holder may have had a newer reading, and left
        // copies in a subscription that the first does not name.
        return new Draft(plan, leased, plan.hasKeys() && !leased.isEmpty() ? rows.registry() : registry, false);
    }

    // Two claims that each waited for a row in the other's window would deadlock, so such rows are left out.
    private static List<Long> lockable(RowOperations rows, ClaimPlan plan) throws SQLException {
        List<Long> ids = ids(plan.toLease().stream());
        List<Long> outsideWindow = ids(plan.toLease().stream().filter(plan::isOpenToOthers));
        Set<Long> lockedByOthers = new HashSet<>(outsideWindow);
        rows.lockIfFree(outsideWindow).forEach(lockedByOthers::remove);
        if (!lockedByOthers.isEmpty()) {
            ids.removeAll(lockedByOthers);
            ids.removeAll(plan.behindGaps(new HashSet<>(ids)));
        }
        return ids;
    }

    /** Checks for races with other claims, now that our leases and parked rows are committed. */
    private Claim confirm(RowOperations rows, ClaimRequest request, Draft draft) throws SQLException {
        ClaimRules inForce = rules.apply(draft.registry);
        List<StoredRow> kept = giveBackContested(rows, request, draft);
        Set<String> keys = keysOf(kept);
        Set<String> parkedKeys = draft.plan.toPark().stream()
                .map(UnfinishedRow::key)
                .filter(key -> key != null && !keys.contains(key))
                .collect(Collectors.toSet());
        boolean released = KeyHeads.release(rows, parkedKeys, inForce.blocksOnFailure(queue)) > 0;
        return new Claim(
                kept,
                draft.plan.toPark().size(),
                draft.leavesMore() || released,
                draft.plan.waitsForBusyKeys(),
                released ? Frontier.UNKNOWN : draft.plan.frontier(),
                draft.registry,
                copiesAhead(rows, request, kept, inForce));
    }

    /**
     * Hands back the rows of keys that another claim also holds, and the rows behind one that it won. Returns those
     * kept.
     */
    private List<StoredRow> giveBackContested(RowOperations rows, ClaimRequest request, Draft draft)
            throws SQLException {
        Set<String> contested = new HashSet<>();
        for (Map.Entry<String, String> lease : rows.otherLeasesOn(keysOf(draft.rows), request)) {
            DeliveredRun finished = request.finished().get(lease.getKey());
            if (finished == null || !finished.token().equals(lease.getValue())) {
                contested.add(lease.getKey());
            }
        }
        Set<Long> behindGaps =
                draft.plan.behindGaps(draft.rows.stream().map(StoredRow::id).collect(Collectors.toSet()));
        // The other claim may be giving back too. A random pause keeps the two from meeting again.
        Change later = Change.waitUntil(request.now()
                .plusMillis(SHORTEST_PAUSE_MILLIS
                        + (long) (random.nextDouble() * (LONGEST_PAUSE_MILLIS - SHORTEST_PAUSE_MILLIS))));
        List<StoredRow> kept = new ArrayList<>();
        List<Settlement> givenBack = new ArrayList<>();
        for (StoredRow row : draft.rows) {
            if (contested.contains(row.key()) || behindGaps.contains(row.id())) {
                givenBack.add(new Settlement(row.id(), row.key(), request.token(), later, List.of()));
            } else {
                kept.add(row);
            }
        }
        rows.endLeases(givenBack, request.now());
        return kept;
    }

    /**
     * Finds the copies of the claimed keys that must be delivered first.
     *
     * <p>A copy can move from a subscription's queue to a listener's own queue, but never back. So the queues are read
     * in that order, and a copy that moves between two reads is not missed. A claim on a listener's own queue also
     * reads that queue again, as an earlier copy may have moved into it since the run was chosen.
     */
    private CopiesAhead copiesAhead(RowOperations rows, ClaimRequest request, List<StoredRow> kept, ClaimRules inForce)
            throws SQLException {
        Set<String> keys = keysOf(kept);
        CopiesAhead ahead = new CopiesAhead();
        if (keys.isEmpty() || (queue.equals(Registry.OUTBOX) && !rows.hasAnyCopy())) {
            return ahead;
        }
        for (List<String> queues : List.of(
                inForce.subscriptionQueuesAhead(), inForce.predecessorQueues(), inForce.listenerQueuesAhead())) {
            for (String other : new TreeSet<>(rows.withCopies(queues))) {
                boolean withFailed = inForce.blocksOnFailure(other);
                List<UnfinishedRow> first = other.equals(queue)
                        ? firstRowsOfOthers(rows, request, kept, withFailed)
                        : KeyHeads.of(rows.of(other), keys, withFailed);
                Long lastOwed = inForce.lastOwedToMoved().get(other);
                for (UnfinishedRow row : first) {
                    if (row.failed() && lastOwed != null) {
                        String key = Objects.requireNonNull(row.key());
                        ahead.addBlocked(other, key, rows.of(other).copiesOfKey(key, lastOwed));
                    }
                    Optional<RowState> whole = inForce.predecessorQueues().contains(other)
                            ? rows.of(other).read(row.id())
                            : Optional.empty();
                    ahead.add(
                            other,
                            row.key(),
                            row.outboxId(),
                            DeliveryNote.parse(whole.map(copy -> copy.stored().delivery())
                                            .orElse(null))
                                    .done());
                }
            }
        }
        return ahead;
    }

    /** The first rows of the claim's keys, apart from its own and those of the runs that it continues. */
    private static List<UnfinishedRow> firstRowsOfOthers(
            RowOperations rows, ClaimRequest request, List<StoredRow> kept, boolean withFailed) throws SQLException {
        Set<Long> own = kept.stream().map(StoredRow::id).collect(Collectors.toCollection(HashSet::new));
        Map<String, Integer> sizes = new HashMap<>();
        kept.stream().map(StoredRow::key).filter(Objects::nonNull).forEach(key -> sizes.merge(key, 1, Integer::sum));
        request.finished().forEach((key, run) -> {
            own.addAll(run.ids());
            sizes.computeIfPresent(key, (unused, size) -> size + run.ids().size());
        });
        return rows.firstRows(sizes, withFailed).values().stream()
                .flatMap(List::stream)
                .filter(row -> !own.contains(row.id()))
                .toList();
    }

    private static Set<String> keysOf(List<StoredRow> rows) {
        return rows.stream().map(StoredRow::key).filter(Objects::nonNull).collect(Collectors.toSet());
    }

    // Sorted, or two transactions that change some of the same rows could deadlock.
    private static List<Long> ids(Stream<UnfinishedRow> rows) {
        return rows.map(UnfinishedRow::id).sorted().collect(Collectors.toCollection(ArrayList::new));
    }

    /** What the first transaction of a claim has done. */
    private record Draft(ClaimPlan plan, List<StoredRow> rows, Registry registry, boolean needsAdoption) {
        boolean leavesMore() {
            return plan.leavesMore() || rows.size() < plan.toLease().size();
        }
    }
}
