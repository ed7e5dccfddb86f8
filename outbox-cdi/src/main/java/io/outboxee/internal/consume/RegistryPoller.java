package io.outboxee.internal.consume;

import io.outboxee.internal.store.Store;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.subscription.Backfills;
import io.outboxee.internal.subscription.Membership;
import io.outboxee.internal.subscription.ReadModel;
import io.outboxee.internal.subscription.Rebuilds;
import io.outboxee.internal.subscription.Registrar;
import io.outboxee.internal.subscription.registry.Backfill;
import io.outboxee.internal.subscription.registry.RegisteredListener;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import io.outboxee.internal.subscription.registry.Survey;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Keeps this node in the registry, and asks once a poll interval which queues have work, so that an idle subscription costs
 * no transaction of its own.
 */
final class RegistryPoller {
    private static final System.Logger LOG = System.getLogger(RegistryPoller.class.getName());

    /** A backfill that has not moved for this long has lost its caller, and would hold its subscription for ever. */
    private static final Duration ABANDONED_AFTER = Duration.ofSeconds(15);
    /** A poll that takes longer than this shows that the database is in trouble, and a stop does not wait for that. */
    private static final Duration QUICK_POLL = Duration.ofSeconds(1);

    private final SubscriptionStore store;
    private final Membership node;
    private final Registrar registrar;
    private final Backfills backfills;
    private final Tasks tasks;
    private final Consumer<Survey> surveyed;
    private final Task polling;
    private final Task backfilling;
    private final Queue<String> abandonedBackfills = new ConcurrentLinkedQueue<>();
    private volatile Registry latest = Registry.EMPTY;
    private volatile boolean leaving;
    private volatile Rebuilds rebuilds;

    RegistryPoller(Store store, Membership node, Duration interval, Tasks tasks, Consumer<Survey> surveyed) {
        this.store = store.subscriptions();
        this.node = node;
        this.tasks = tasks;
        this.surveyed = surveyed;
        registrar = new Registrar(node, this.store);
        backfills = new Backfills(store);
        rebuilds = new Rebuilds(store, List.of(store), node, List.of());
        Optional<Duration> pace = Optional.of(Collections.min(List.of(interval, Registrar.HEARTBEAT)));
        polling = tasks.add("reading the subscriptions", this::poll).every(() -> pace);
        backfilling = tasks.add("finishing an abandoned backfill or rebuild", this::continueBackfill)
                .every(() -> abandonedBackfills.isEmpty() ? Optional.empty() : Optional.of(Duration.ZERO));
    }

    Rebuilds rebuilds() {
        return rebuilds;
    }

    void rebuildWith(Store own, List<? extends Store> stores, List<ReadModel> models) {
        rebuilds = new Rebuilds(own, stores, node, models);
    }

    /** The first poll. Before any event is written, the store must have judged whether its history is whole. */
    void register() throws SQLException {
        store.purgedUntil();
        poll();
    }

    void pollSoon() {
        polling.request();
    }

    boolean isIdle() {
        return polling.isIdle() && backfilling.isIdle();
    }

    Stream<Stall> stalls() {
        return Stream.concat(polling.stall().stream(), backfilling.stall().stream());
    }

    synchronized void poll() throws SQLException {
        Instant now = tasks.now();
        Survey survey = change(
                registry -> !leaving && registrar.isDue(registry, now) ? registrar.updated(registry, now) : registry);
        registrar.saved(now);
        surveyed.accept(survey);
        for (SubscriptionState state : survey.registry().subscriptions()) {
            Backfill backfill = state.backfill();
            boolean abandoned = backfill != null
                    && Delay.of(backfill.movedAt().minus(ABANDONED_AFTER), ABANDONED_AFTER.multipliedBy(2))
                            .isOver(now);
            if ((abandoned || rebuilds.unconfirmed().contains(state.name()))
                    && !abandonedBackfills.contains(state.name())) {
                abandonedBackfills.add(state.name());
                backfilling.request();
            }
        }
    }

    /** Takes one step. A subscription that cannot move yet comes back with a later poll, and so holds up no other. */
    private void continueBackfill() throws SQLException {
        String subscription = abandonedBackfills.poll();
        if (subscription == null) {
            return;
        }
        boolean goesOn = true;
        try {
            boolean prepared = rebuilds.prepare(subscription, tasks::now);
            Optional<Backfills.Step> step = backfills.step(subscription, tasks.now());
            goesOn = prepared || step.filter(taken -> !taken.mustWait()).isPresent();
            if (step.isEmpty() && !rebuilds.unconfirmed().contains(subscription)) {
                polling.request();
            }
        } finally {
            if (goesOn) {
                abandonedBackfills.add(subscription);
            }
        }
        backfilling.request();
    }

    /**
     * Begins to unregister this node, as {@link Registrar#stopping} describes. True if any of its listeners has ended.
     */
    boolean beginLeaving() {
        return leaveWith(registrar::stopping) && !endedListeners().isEmpty();
    }

    /** Whether the listeners whose registrations have ended have no pending events left. */
    boolean hasFinishedEndedListeners() {
        try {
            for (RegisteredListener listener : endedListeners()) {
                long lastOwed = listener.places().stream()
                        .mapToLong(place -> place.registration().lastOutboxId())
                        .max()
                        .orElse(0);
                for (String queue : List.of(Registry.OUTBOX, listener.subscription(), listener.ownQueue())) {
                    if (store.hasRowsUpTo(queue, lastOwed)) {
                        return false;
                    }
                }
            }
        } catch (SQLException failure) {
            LOG.log(Level.DEBUG, "The last events of a listener that is removed could not be counted", failure);
        }
        return true;
    }

    private List<RegisteredListener> endedListeners() {
        return latest.listeners().stream()
                .filter(each -> each.owner().equals(node.owner()) && node.has(each.id()) && !each.isCurrent())
                .toList();
    }

    void leave() {
        leaveWith(registrar::stopped);
    }

    /** Writes a change at shutdown. If that fails, other nodes notice the missing heartbeats instead. */
    private boolean leaveWith(Registrar.Edit edit) {
        leaving = true;
        boolean inTrouble = tasks.hadOutageSince(tasks.outageMark())
                || polling.isFailing()
                || polling.stall()
                        .filter(busy -> Delay.of(busy.since(), QUICK_POLL).isOver(tasks.now()))
                        .isPresent();
        if (inTrouble || node.members().isEmpty() || latest.equals(Registry.EMPTY)) {
            return false;
        }
        try {
            change(edit);
            return true;
        } catch (SQLException | RuntimeException failure) {
            LOG.log(Level.DEBUG, "This node could not say that it stops", failure);
            return false;
        }
    }

    private synchronized Survey change(Registrar.Edit edit) throws SQLException {
        Survey survey = Registrar.change(store, edit);
        latest = survey.registry();
        return survey;
    }
}
