package io.outboxee.internal.consume;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.config.EngineSettings;
import io.outboxee.internal.config.SubscriptionConfig;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.NodeName;
import io.outboxee.internal.row.ReceivedRow;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.subscription.Membership;
import io.outboxee.internal.subscription.ReadModel;
import io.outboxee.internal.subscription.Rebuilds;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.write.inbox.Verdict;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Consumes one store. It owns no thread and never sleeps: each piece of work is a task on the executor, started by a
 * tick, a wake-up or an earlier task. A test steps it by running those tasks itself and moving the clock.
 */
public final class Engine {
    private static final System.Logger LOG = System.getLogger(Engine.class.getName());
    private static final Duration LONGEST_TICK = Duration.ofMillis(50);
    private static final Duration GRACE_AFTER_INTERRUPT = Duration.ofSeconds(2);
    private static final Duration LONGEST_DRAIN = Duration.ofSeconds(2);
    private static final Duration STOP_POLL = Duration.ofMillis(10);

    private final Store store;
    private final EngineSettings settings;
    private final Environment environment;
    private final Tasks tasks;

    private final SchemaGate schema;
    private final Inspector inspector;
    private final QueueConsumers consumers;
    private final RegistryPoller poller;
    private final Stalls stalls;
    private volatile Instant lastTick;
    private volatile boolean stopping;

    /** The subscribers are in calling order, the relay last. With none, it claims nothing. */
    public Engine(
            Store store,
            SubscriptionConfig config,
            List<Subscriber> subscribers,
            EventEnvelope.Decoder decoder,
            EngineObserver observer,
            Environment environment) {
        this.store = store;
        this.environment = environment;
        settings = config.defaults();
        tasks = new Tasks(store.name(), environment);
        Membership node = new Membership(
                NodeName.unique(),
                config.defaultName(),
                environment.application(),
                subscribers.stream()
                        .map(each -> new Membership.Member(each.subscription(), each.id(), each.types()))
                        .toList(),
                subscribers.stream()
                        .map(Subscriber::subscription)
                        .filter(name -> config.of(name).enabled())
                        .collect(Collectors.toSet()));
        consumers = new QueueConsumers(
                store, config, node, subscribers, new Envelopes(store, decoder), observer, tasks, environment);
        poller = new RegistryPoller(store, node, settings.pollInterval(), tasks, consumers::follow);
        inspector = new Inspector(store, tasks);
        stalls = new Stalls(store, settings.stallAfter(), consumers);
        schema = new SchemaGate(
                () -> {
                    store.prepare();
                    inspector.inspect();
                },
                poller::register,
                tasks,
                this::wake);
        lastTick = environment.now();
    }

    /** The hook is run when this node has made copies that only other nodes consume. It must not block. */
    public void onCopiedForOthers(Runnable wakeOtherNodes) {
        consumers.onCopiedForOthers(wakeOtherNodes);
    }

    /**
     * Lets this node rebuild the subscriptions of these models. Call it before the first tick.
     *
     * @param stores all of the application's, this engine's among them, the main one first
     */
    public void rebuildWith(List<? extends Store> stores, List<ReadModel> models) {
        poller.rebuildWith(store, stores, models);
    }

    public Rebuilds rebuilds() {
        return poller.rebuilds();
    }

    /** Starts whatever is due. Never blocks. Call it at once, and then every {@link #tickInterval()}. */
    public void tick() {
        Instant now = environment.now();
        lastTick = now;
        if (stopping) {
            return;
        }
        stalls(now);
        if (schema.isOpen()) {
            consumers.tick(now);
            tasks.tick(now);
        } else {
            schema.tick(now);
        }
    }

    public Duration tickInterval() {
        return Collections.min(
                List.of(LONGEST_TICK, settings.pollInterval(), settings.lease().dividedBy(10)));
    }

    /** Says that rows have been committed. Never blocks. */
    public void wake() {
        if (schema.isOpen()) {
            consumers.of(Registry.OUTBOX).committed();
        }
    }

    /** Says that a source has committed these rows. No claim meets those that it has failed itself. Never blocks. */
    public void received(List<ReceivedRow> rows) {
        rows.stream()
                .filter(each -> Verdict.AMBIGUITY.equals(each.error()))
                .forEach(each -> consumers.reporter.notice(
                        Registry.OUTBOX,
                        StoredRow.of(0, each.row(), environment.now()),
                        consumers.audience().ownDefault(),
                        0,
                        Verdict.AMBIGUITY));
        wake();
    }

    /** Says that any subscription may have work, or may have been paused or resumed. Never blocks. */
    public void wakeAll() {
        wake();
        if (schema.isOpen()) {
            poller.pollSoon();
        }
    }

    /** Registers this node's subscribers and reads the subscriptions, on the caller's thread. Their tables must be there. */
    public void refresh() throws SQLException {
        poller.poll();
    }

    /**
     * Waits for the first try at preparing the tables. False if they are not ready yet; ticks go on trying.
     *
     * @throws io.outboxee.internal.store.SchemaMismatch if validation found them incomplete
     */
    public boolean awaitSchema(Duration wait) {
        return schema.await(wait);
    }

    /** The subscriptions as this node last read them, and so the pauses that it obeys. */
    public Registry registry() {
        return consumers.audience().registry();
    }

    /** For whoever steps the engine: the subscriptions that wait for their rate limits, and when each needs a tick. */
    public Map<String, Instant> waitingForRateLimits() {
        return consumers.scheduler.waitingForRateLimits(environment.now());
    }

    public SchemaGate gate() {
        return schema;
    }

    public Waiters waiters() {
        return consumers.waiters;
    }

    /** Whether this subscription was registered at the last poll. */
    public boolean knows(String subscription) {
        return consumers.audience().registry().find(subscription).isPresent();
    }

    public Inspector inspector() {
        return inspector;
    }

    /** Of the outbox rows that this node has published, the share that needed a copy for some listener. */
    public double copiedShare() {
        return consumers.reporter.copiedShare();
    }

    public EngineStatus status() {
        String error = error();
        Instant now = environment.now();
        Map<String, String> reasons = stalls(now);
        String stall = reasons.entrySet().stream()
                .map(each -> (each.getKey().equals(Registry.OUTBOX)
                                ? ""
                                : "Subscription " + LogText.quote(each.getKey()) + ": ")
                        + each.getValue())
                .collect(Collectors.joining(" | "));
        reasons.remove(Registry.OUTBOX);
        return new EngineStatus(
                schema.isOpen() && !inspector.stopsWrites(),
                error,
                inspector.report(),
                consumers.scheduler.relayOutage(now).orElse(null),
                stall.isEmpty() ? null : stall,
                reasons,
                copiedShare(),
                Map.copyOf(consumers.reporter.copied),
                consumers.rateLimits(),
                rebuilds().rebuildable());
    }

    private @Nullable String error() {
        if (inspector.stopsWrites()) {
            return "No event can be stored: " + inspector.report();
        }
        String error = tasks.error();
        return error == null && !schema.isOpen() ? "The outbox tables are not ready yet" : error;
    }

    // The health check calls this too, so a stall is seen even if the ticks have stopped.
    private Map<String, String> stalls(Instant now) {
        return stopping
                ? new TreeMap<>()
                : stalls.check(
                        Stream.of(schema.stall().stream(), poller.stalls(), consumers.liveness.stalls())
                                .flatMap(each -> each)
                                .toList(),
                        lastTick,
                        now);
    }

    /**
     * The first step of a clean stop. If a later version runs without one of this node's listeners, and no other node has
     * it, no more events are kept for that listener, and this node takes up to two seconds to finish those that there are.
     */
    public void retire() {
        if (!stopping && schema.isOpen() && poller.beginLeaving()) {
            await(LONGEST_DRAIN, () -> {
                wakeAll();
                tick();
                return poller.hasFinishedEndedListeners();
            });
        }
    }

    /** Starts no more claims or calls. Never blocks. {@link #stop} must follow. */
    public void close() {
        stopping = true;
        tasks.close();
        consumers.waiters.close();
        consumers.scheduler.close(environment.now());
    }

    /**
     * Hands back the rows that wait, lets running calls finish, and writes their outcomes. Calls that outlast the grace
     * are interrupted. Call it outside any transaction.
     */
    public void stop(Duration grace) {
        retire();
        close();
        if (await(grace, this::windDown)) {
            consumers.byQueue().values().forEach(QueueConsumer::abandonFailedClaims);
        } else {
            consumers.scheduler.suspend(environment.now()).forEach(call -> call.thread.interrupt());
            if (!await(GRACE_AFTER_INTERRUPT, this::windDown) && consumers.heldRows() > 0) {
                LOG.log(
                        Level.WARNING,
                        stalls.subject(Registry.OUTBOX) + " stopped with " + consumers.heldRows()
                                + " rows unsettled. They are delivered again when their leases run out");
            }
        }
        consumers.liveness.close();
        poller.leave();
        consumers.reporter.repeats.flush();
    }

    private boolean windDown() {
        return consumers.windDown() && schema.isIdle() && poller.isIdle() && inspector.isIdle();
    }

    private static boolean await(Duration limit, BooleanSupplier condition) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline >= 0 || Thread.currentThread().isInterrupted()) {
                return false;
            }
            LockSupport.parkNanos(STOP_POLL.toNanos());
        }
        return true;
    }
}
