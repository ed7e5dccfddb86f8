package io.outboxee.internal.admin;

import io.outboxee.SubscriptionInfo;
import io.outboxee.SubscriptionInfo.Stage;
import io.outboxee.Subscriptions;
import io.outboxee.internal.config.SubscriptionName;
import io.outboxee.internal.consume.Engine;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.consume.Waiters;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.ColumnText;
import io.outboxee.internal.store.SchemaMismatch;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.store.Work;
import io.outboxee.internal.subscription.Backfills;
import io.outboxee.internal.subscription.Rebuilds;
import io.outboxee.internal.subscription.Registrar;
import io.outboxee.internal.subscription.StillUnderWay;
import io.outboxee.internal.subscription.registry.Backfill;
import io.outboxee.internal.subscription.registry.Registration;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The public {@link Subscriptions}, on one store of any provider. */
public final class SubscriptionAdmin implements Subscriptions {

    private static final System.Logger LOG = System.getLogger(SubscriptionAdmin.class.getName());
    private static final int TRIES = 20;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

    private final SubscriptionStore store;
    private final Store outbox;
    private final Node node;
    private final Clock clock;
    private final Function<String, Subscriptions> byConnection;

    public SubscriptionAdmin(Store store, Node node, Clock clock, Function<String, Subscriptions> byConnection) {

        this.store = store.subscriptions();
        outbox = store;
        this.node = node;
        this.clock = clock;
        this.byConnection = byConnection;
    }

    @Override
    public List<SubscriptionInfo> list() {
        return run(() -> Roster.describe(
                store.registry(),
                store.backlogs(SubscriptionStore.ALL, clock.instant()),
                node.engine().status()));
    }

    @Override
    public void pause(String given) {
        run(() -> setPaused(registered(given).name(), true));
    }

    @Override
    public void resume(String given) {
        run(() -> {
            String name = known(given);
            if (node.engine().rebuilds().giveUpIfFailing(name, clock.instant())) {
                LOG.log(
                        Level.WARNING,
                        "The subscription " + LogText.quote(name)
                                + " was resumed without its rebuild, whose @OnRebuild method kept failing");
            }
            return setPaused(name, false);
        });
    }

    private boolean setPaused(String name, boolean paused) throws SQLException {
        boolean found = store.setPaused(name, paused);
        announce();
        return found;
    }

    @Override
    public long backfill(String given, Instant since) {
        return backfillAndCount(given, since).called();
    }

    /** As {@link #backfill}, and it also tells how many events the listeners will skip. */
    public Backfilled backfillAndCount(String given, Instant since) {
        Instant from = checked(since);
        return run(() -> {
            String name = registered(given).name();
            return beginAndFinish(name, false, from, () -> new Backfills(outbox).begin(name, from, clock.instant()));
        });
    }

    @Override
    public long rebuild(String given) {
        return rebuildFrom(given, null);
    }

    @Override
    public long rebuild(String given, Instant since) {
        return rebuildFrom(given, checked(since));
    }

    private static Instant checked(Instant since) {
        return ColumnText.time("since", since).truncatedTo(ChronoUnit.MILLIS);
    }

    private long rebuildFrom(String given, @Nullable Instant since) {
        Rebuilds rebuilds = node.engine().rebuilds();
        if (!rebuilds.isMain()) {
            return since == null ? on("").rebuild(given) : on("").rebuild(given, since);
        }
        return run(() -> {
            node.engine().refresh();
            String name = registered(given).name();
            Instant from = Objects.requireNonNullElse(since, Instant.EPOCH);
            return beginAndFinish(name, true, from, () -> rebuilds.begin(name, since, clock.instant()))
                    .called();
        });
    }

    /**
     * Whatever is under way is finished first. If that is what was asked for, nothing more is begun.
     *
     * @param beginning false if another has just begun
     */
    private Backfilled beginAndFinish(String name, boolean rebuild, Instant since, Work<Boolean> beginning)
            throws SQLException {
        BackfillRun steps = new BackfillRun(name, node.engine().rebuilds(), clock);
        for (int tries = 0; tries < TRIES; tries++) {
            Backfill earlier = registered(name).backfill();
            boolean ours = earlier == null
                    ? beginning.run()
                    : earlier.since().equals(since) && (earlier.stage() != Stage.BACKFILLING) == rebuild;
            try {
                announce();
                Backfilled result = rebuild ? steps.finishRebuild() : steps.finishBackfill(outbox);
                announce();
                if (ours) {
                    return result;
                }
            } catch (SQLException failure) {
                if (ours) {
                    throw new StillUnderWay("The database has failed", name, failure);
                }
                throw failure;
            }
        }
        throw new IllegalStateException(
                "Others changed the subscription " + LogText.quote(name) + " " + TRIES + " times meanwhile; try again");
    }

    @Override
    public long remove(String given) {
        return run(() -> {
            String name = known(given);
            if (!node.idsIn(name).isEmpty()) {
                throw new IllegalStateException("The subscription " + LogText.quote(name)
                        + " cannot be removed, as this node has " + node.idsIn(name)
                        + " in it. Deploy without them first, or pause it");
            }

            awaitSilence(name);
            Set<String> queues = Roster.read(store).queuesOf(name);
            Registrar.change(
                    store,
                    registry -> registry.find(name)
                            .map(state -> registry.with(state.withRegistrations(List.of())))
                            .orElse(registry));
            long deleted = deleteCopies(name, queues);
            Registrar.change(store, registry -> stillUnused(name, registry).without(name));
            // A claim may have read the registrations before they were cleared.
            deleted += deleteCopies(name, queues);
            announce();
            return deleted;
        });
    }

    /** Throws if a running node still has the subscription. It waits up to two heartbeats for such a node to report. */
    private void awaitSilence(String name) throws SQLException {
        Instant lastHeard = lastHeard(name);
        Duration silence = Registrar.HEARTBEAT.multipliedBy(2).plusSeconds(1);
        long millis = Math.min(
                silence.toMillis(),
                Duration.between(clock.instant(), lastHeard.plus(silence)).toMillis());
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis <= 0 ? 0 : millis);
        while (deadline - System.nanoTime() > 0) {
            Throttle.rest(POLL_INTERVAL.toNanos());
            if (lastHeard(name).isAfter(lastHeard)) {
                throw new IllegalStateException("The subscription " + LogText.quote(name)
                        + " cannot be removed, as a running node has it. Deploy without it first, or pause it");
            }
        }
    }

    private Instant lastHeard(String name) throws SQLException {
        return store.registry().find(name).stream()
                .flatMap(state -> state.registrations().stream())
                .filter(each -> !each.nodes().isEmpty())
                .map(Registration::seenAt)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
    }

    private long deleteCopies(String name, Set<String> queues) throws SQLException {
        Throttle throttle = new Throttle();
        long deleted = 0;
        for (String queue : queues) {
            for (int step = 1; step > 0; throttle.pause()) {
                stillUnused(name, store.registry());
                step = store.deleteCopies(queue);
                deleted += step;
            }
        }
        return deleted;
    }

    // A removal stops if a node registers the subscription again, because it would otherwise go on deleting that node's
    // new copies.
    private static Registry stillUnused(String name, Registry registry) {
        if (registry.find(name)
                .filter(state -> !state.registrations().isEmpty())
                .isPresent()) {
            throw new IllegalStateException(
                    "The subscription " + LogText.quote(name)
                            + " was not removed, as a running node has registered it again. Some of its deliveries may be gone");
        }
        return registry;
    }

    @Override
    public boolean awaitEvent(String name, String eventId, Duration timeout) {
        return await(name, eventId, false, timeout);
    }

    @Override
    public boolean awaitKey(String name, String key, Duration timeout) {
        return await(name, key, true, timeout);
    }

    private boolean await(String given, String idOrKey, boolean isKey, Duration timeout) {
        Objects.requireNonNull(timeout, "timeout");
        String stored =
                ColumnText.fitted(ColumnText.name(isKey ? "partition key" : "event id", idOrKey, Integer.MAX_VALUE));
        String name = SubscriptionName.checked(given);
        // Only a name that this node has not seen costs a query, or each waiter would make one.
        if (!node.engine().knows(name)) {
            run(() -> known(name));
        }
        Waiters.Awaited awaited = new Waiters.Awaited(name, stored, isKey);
        if (node.thread().hasUncommitted(isKey ? null : stored, isKey ? stored : null)) {
            throw new IllegalStateException(
                    awaited.cannotBe(
                            "this thread's open transaction has fired it, and nothing is delivered before the commit. Wait afterwards"));
        }
        return node.engine().waiters().await(awaited, node.thread().prepareToWait(timeout));
    }

    @Override
    public Subscriptions on(String other) {
        return byConnection.apply(other);
    }

    private String known(String given) throws SQLException {
        String name = SubscriptionName.checked(given);
        return Roster.read(store)
                .known(
                        name,
                        node.subscribers().stream()
                                .map(Subscriber::subscription)
                                .toList());
    }

    private SubscriptionState registered(String given) throws SQLException {
        String name = known(given);

        return store.registry()
                .find(name)
                .orElseThrow(() -> new IllegalArgumentException("The subscription " + LogText.quote(name)
                        + " is no longer registered. Remove it, to delete the deliveries that are left"));
    }

    private void announce() throws SQLException {
        node.engine().refresh();
        node.wakeAll().run();
    }

    private <T> T run(Work<T> work) {
        try {
            return work.run();
        } catch (SchemaMismatch missing) {
            throw new IllegalStateException(missing.getMessage(), missing);
        } catch (SQLException failure) {
            throw new IllegalStateException(
                    "The subscriptions on " + LogText.quote(outbox.name()) + " could not be read or changed", failure);
        }
    }

    /**
     * What a backfill has queued.
     *
     * @param called how many events some listener will be called for
     * @param skipped how many all their listeners will skip, as their inboxes have them
     */
    public record Backfilled(long called, long skipped) {}

    /**
     * This node's engine and subscribers.
     *
     * @param wakeAll tells this node and the others to look again
     */
    public record Node(Engine engine, List<Subscriber> subscribers, Runnable wakeAll, AwaitingThread thread) {

        private List<String> idsIn(String subscription) {
            return subscribers.stream()
                    .filter(each -> each.subscription().equals(subscription))
                    .map(Subscriber::id)
                    .sorted()
                    .toList();
        }
    }
}
