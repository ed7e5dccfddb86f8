package io.outboxee.internal.subscription;

import io.outboxee.SubscriptionInfo.Stage;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.store.RowOperations;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.store.Work;
import io.outboxee.internal.subscription.registry.Backfill;
import io.outboxee.internal.subscription.registry.Past;
import io.outboxee.internal.subscription.registry.RegisteredListener;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Prepares a rebuild: it holds the subscription, waits for the calls in progress, and clears the model and the inbox.
 * {@link Backfills} then copies the history. Until that begins, any node may start the preparation over, so a crash at
 * any point does no harm.
 *
 * <p>Listeners hear all of the application's outboxes, so a rebuild covers them all. The main one has its stage, and the
 * others follow only while the subscription is locked there.
 *
 * <p>One node clears at a time, and another takes over once that node has left the registry. If it was only silent, its
 * late commit could empty a model that is being filled again. It then finds that it was replaced, and starts the rebuild anew.
 */
public final class Rebuilds {

    /**
     * A claim that read the registry just before the hold shows its leases only when it commits. So a rebuild looks for
     * leases only after this long, and a claim that took this long must check that no rebuild has begun meanwhile.
     */
    public static final Duration LONGEST_UNCHECKED_CLAIM = Duration.ofMillis(250);

    private final List<Store> stores;
    private final boolean isMain;
    private final Backfills main;
    private final Membership node;
    private final Map<String, ReadModel> models;
    private final Set<String> beingPrepared = ConcurrentHashMap.newKeySet();
    private final Map<String, Wait> waits = new ConcurrentHashMap<>();

    /** Where this node has begun to clear, and has not yet seen that it did so in time. The value is the rebuild's start. */
    private final Map<String, Instant> unconfirmed = new ConcurrentHashMap<>();

    /** For the engine of one of these stores. The main store comes first. */
    public Rebuilds(Store own, List<? extends Store> stores, Membership node, List<ReadModel> models) {
        this.stores = List.copyOf(stores);
        this.node = node;
        this.models = models.stream().collect(Collectors.toMap(ReadModel::subscription, model -> model));
        isMain = own == stores.get(0);
        main = new Backfills(stores.get(0));
    }

    public List<Store> stores() {
        return stores;
    }

    /** Whether this belongs to the main store's engine, which alone begins and prepares rebuilds. */
    public boolean isMain() {
        return isMain;
    }

    /** The subscriptions that this node can rebuild. */
    public Set<String> rebuildable() {
        return stores.get(0).keepsFailedRows() ? Set.copyOf(models.keySet()) : Set.of();
    }

    /** The subscriptions for which {@link #prepare} must be called again, even if no rebuild is under way. */
    public Set<String> unconfirmed() {
        return Set.copyOf(unconfirmed.keySet());
    }

    /**
     * Begins a rebuild. Returns false if a backfill or a rebuild is already under way.
     *
     * @param since null for the whole history
     * @throws IllegalStateException with the remedy, if it is refused
     */
    public boolean begin(String name, @Nullable Instant since, Instant now) throws SQLException {
        ReadModel model = models.get(name);
        if (model == null) {
            throw RebuildChecks.refusal(name, "this node has no method with @OnRebuild(" + LogText.quote(name) + ")");
        }
        if (!rebuildable().contains(name)) {
            throw RebuildChecks.refusal(name, "the provider memory keeps no history");
        }
        Instant from = Objects.requireNonNullElse(since, Instant.EPOCH);
        for (Store store : stores) {
            if (since == null) {
                RebuildChecks.requireNothingPurged(store, name);
            }
            RebuildChecks.requireReadable(store, node, model, from);
        }
        boolean begun = main.whileLocked(
                name, false, (rows, registry, state) -> state.backfill() == null && hold(rows, name, from, now));
        if (begun && since == null) {
            try {
                checkAgainOrLetGo(name, now);
            } catch (SQLException failure) {
                throw new StillUnderWay("The database has failed", name, failure);
            }
        }
        return begun;
    }

    /** Retention stops only at the hold, and may have made its first purge since the check. */
    private void checkAgainOrLetGo(String name, Instant now) throws SQLException {
        holdEverywhere(name, now);
        try {
            for (Store store : stores) {
                RebuildChecks.requireNothingPurged(store, name);
            }
        } catch (IllegalStateException refusal) {
            giveUpAt(Stage.WAITING, name, now, () -> true);
            throw refusal;
        }
    }

    /**
     * Ends a rebuild whose {@code OnRebuild} method has only ever failed and rolled back, and is not being called now. The
     * subscription then goes on from where it was. False if there is no such rebuild.
     */
    public boolean giveUpIfFailing(String name, Instant now) throws SQLException {
        return giveUpAt(Stage.CLEARING, name, now, () -> {
            for (Store other : stores.subList(1, stores.size())) {
                if (other.subscriptions()
                        .registry()
                        .find(name)
                        .map(SubscriptionState::backfill)
                        .filter(its -> !its.hasClearedNothing())
                        .isPresent()) {
                    return false;
                }
            }
            return true;
        });
    }

    private boolean giveUpAt(Stage stage, String name, Instant now, Work<Boolean> othersAllow) throws SQLException {
        return main.whileLocked(name, false, (rows, registry, state) -> {
            Backfill rebuild = state.backfill();
            if (rebuild == null || rebuild.stage() != stage || !rebuild.hasClearedNothing() || !othersAllow.run()) {
                return false;
            }
            // The count outlasts the rebuild, and tells a caller that waits on another node how it ended.
            rows.setBackfill(name, new Backfill(Stage.CLEARING, rebuild.since(), 0, 0, Past.GIVEN_UP, now, null));
            return moveEverywhere(rows, name, lastId -> null);
        });
    }

    /**
     * Takes a rebuild as far as it can go without waiting. True if that has made it ready for copying. It blocks while the
     * model is cleared.
     *
     * @throws StillUnderWay if the application's method throws
     */
    public boolean prepare(String name, InstantSource clock) throws SQLException {
        ReadModel model = models.get(name);
        if (model == null || !isMain || !beingPrepared.add(name)) {
            return false;
        }
        try {
            startAnewIfReplaced(name, clock.instant());
            List<Long> holds = holdEverywhere(name, clock.instant());
            if (holds.isEmpty() || !haveOldLeasesEnded(name, holds, clock.instant())) {
                return false;
            }
            boolean ready = clear(model, holds.get(0), clock);
            startAnewIfReplaced(name, clock.instant());
            return ready;
        } finally {
            beingPrepared.remove(name);
        }
    }

    /** Returns the number of the hold in each store, or nothing if there is no rebuild that this node may prepare. */
    private List<Long> holdEverywhere(String name, Instant now) throws SQLException {
        return main.whileLocked(name, List.of(), (unused, registry, state) -> {
            if (!mayPrepare(state)) {
                return List.of();
            }
            Instant since = Objects.requireNonNull(state.backfill()).since();
            List<Long> holds = new ArrayList<>(List.of(state.past().rebuilds()));
            for (Store other : stores.subList(1, stores.size())) {
                holds.add(new Backfills(other).whileLocked(name, 0L, (rows, itsRegistry, its) -> {
                    boolean added = !isAt(its, Stage.WAITING);
                    if (added) {
                        // Copying that was under way there ends half done, so this rebuild must not be given up.
                        rows.setBackfill(
                                name,
                                Backfill.of(Stage.WAITING, since, 0, now)
                                        .plusClearings(its.backfill() == null ? 0 : 1));
                    }
                    return its.past().rebuilds() + (added ? 1 : 0);
                }));
            }
            return holds;
        });
    }

    private static boolean hold(RowOperations rows, String name, Instant since, Instant now) throws SQLException {
        rows.setBackfill(name, Backfill.of(Stage.WAITING, since, 0, now));
        return true;
    }

    private boolean mayPrepare(SubscriptionState state) {
        Backfill rebuild = state.backfill();
        String clearer = rebuild == null ? null : rebuild.clearer();
        return rebuild != null
                && rebuild.isPreparing()
                && (clearer == null
                        || clearer.equals(node.node())
                        || state.registrations().stream()
                                .noneMatch(each -> each.nodes().containsKey(clearer)));
    }

    private static boolean isAt(SubscriptionState state, Stage stage) {
        Backfill backfill = state.backfill();
        return backfill != null && backfill.stage() == stage;
    }

    /**
     * Other subscriptions go on leasing outbox rows, so there only the leases of the first look count. The outbox comes
     * before the copies, as a call that is running can move from one to the other. A lease that has run out is ended for
     * good, or its node could still mark the event as delivered after the model has been cleared.
     */
    private boolean haveOldLeasesEnded(String name, List<Long> holds, Instant now) throws SQLException {
        Wait wait = waits.compute(
                name,
                (unused, known) -> known != null && known.holds.equals(holds) && !now.isBefore(known.since)
                        ? known
                        : new Wait(holds, now, new ConcurrentHashMap<>()));
        if (!now.isAfter(wait.since.plus(LONGEST_UNCHECKED_CLAIM))) {
            return false;
        }
        for (int i = 0; i < stores.size(); i++) {
            Store store = stores.get(i);
            Set<String> live = store.table(Registry.OUTBOX).inTransaction(rows -> rows.endExpiredLeases(now));
            if (!Collections.disjoint(live, wait.outboxLeases.computeIfAbsent(i, unused -> live))) {
                return false;
            }
            for (String queue : store.subscriptions().registry().queuesOf(name)) {
                if (!store.table(queue)
                        .inTransaction(rows -> rows.endExpiredLeases(now))
                        .isEmpty()) {
                    return false;
                }
            }
        }
        return true;
    }

    /** False if another node does it, or has taken over meanwhile. */
    private boolean clear(ReadModel model, long hold, InstantSource clock) throws SQLException {
        String name = model.subscription();
        Optional<SubscriptionState> before = main.whileLocked(name, Optional.empty(), (rows, registry, state) -> {
            if (!mayPrepare(state) || state.past().rebuilds() != hold) {
                return Optional.empty();
            }
            rows.setBackfill(name, Objects.requireNonNull(state.backfill()).clearedBy(node.node()));
            return Optional.of(state);
        });
        if (before.isEmpty()) {
            return false;
        }
        Instant since = Objects.requireNonNull(before.get().backfill()).since();
        unconfirmed.put(name, since);
        try {
            model.clearing().run();
        } catch (ReadModel.NothingCleared failure) {
            unconfirmed.remove(name);
            noteRollback(name, hold);
            throw new StillUnderWay(
                    "An @OnRebuild method has failed, and will be called again unless resume gives the rebuild up",
                    name,
                    failure);
        } catch (Exception failure) {
            throw new StillUnderWay("An @OnRebuild method has failed, and will be called again", name, failure);
        }
        emptyInboxes(name);
        boolean inTime = main.whileLocked(name, false, (rows, registry, state) -> {
            Backfill rebuild = state.backfill();
            return rebuild != null
                    && node.node().equals(rebuild.clearer())
                    && moveEverywhere(
                            rows, name, lastId -> Backfill.of(Stage.REBUILDING, since, lastId, clock.instant()));
        });
        if (inTime) {
            unconfirmed.remove(name);
        }
        return inTime;
    }

    private void noteRollback(String name, long hold) throws SQLException {
        main.whileLocked(name, false, (rows, registry, state) -> {
            boolean isSame = isAt(state, Stage.CLEARING) && state.past().rebuilds() == hold;
            if (isSame) {
                rows.setBackfill(name, Objects.requireNonNull(state.backfill()).plusClearings(-1));
            }
            return isSame;
        });
    }

    /** A listener's inbox may be on any of the connections. */
    private void emptyInboxes(String name) throws SQLException {
        for (RegisteredListener listener :
                stores.get(0).subscriptions().registry().listenersIn(name).toList()) {
            for (Store store : stores) {
                store.emptyInbox(listener.id());
            }
        }
    }

    /**
     * Sets the next stage in every store, the main one last. The function is given the id of a store's last event. Call it
     * while the subscription is locked in the main store.
     */
    private boolean moveEverywhere(RowOperations mainRows, String name, LongFunction<@Nullable Backfill> next)
            throws SQLException {
        for (Store other : stores.subList(1, stores.size())) {
            new Backfills(other).whileLocked(name, false, (rows, registry, state) -> {
                rows.setBackfill(name, next.apply(rows.lastId()));
                return true;
            });
        }
        mainRows.setBackfill(name, next.apply(mainRows.lastId()));
        return true;
    }

    /**
     * While a rebuild is still being prepared, nothing has been delivered that a late clearing could have destroyed. Either
     * way the model may be empty now, so the clearing is counted, and nobody can give the rebuild up.
     */
    private void startAnewIfReplaced(String name, Instant now) throws SQLException {
        Instant since = unconfirmed.get(name);
        if (since != null) {
            main.whileLocked(name, false, (rows, registry, state) -> {
                Backfill current = state.backfill();
                Backfill next =
                        current != null && current.isPreparing() ? current : Backfill.of(Stage.WAITING, since, 0, now);
                rows.setBackfill(name, next.plusClearings(1));
                return true;
            });
            unconfirmed.remove(name);
        }
    }

    /**
     * This node's wait for the leases from before a hold.
     *
     * @param holds the number of that hold in each store
     * @param since when this node first saw it
     * @param outboxLeases the tokens that its first look found in each outbox, by the store's position
     */
    private record Wait(List<Long> holds, Instant since, Map<Integer, Set<String>> outboxLeases) {}
}
