package io.outboxee.internal.engine;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.config.EngineSettings;
import io.outboxee.internal.config.SubscriptionConfig;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.store.Store;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Consumes one store. It owns no thread and never sleeps: each piece of work is a task on the executor, started by a
 * tick, a wake-up or an earlier task. A test steps it by running those tasks itself and moving the clock.
 */
public final class Engine {
    private static final System.Logger LOG = System.getLogger(Engine.class.getName());
    private static final String OUTBOX = "";
    private static final Duration LONGEST_TICK = Duration.ofMillis(100);
    private static final Duration GRACE_AFTER_INTERRUPT = Duration.ofSeconds(2);
    private static final Duration STOP_POLL = Duration.ofMillis(10);

    private final EngineSettings settings;
    private final Environment environment;
    private final Outage outage;
    private final Activity activity;
    private final SchemaGate schema;
    private final Inspector inspector;
    private final QueueConsumers consumers;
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
        this.environment = environment;
        settings = config.defaults();
        outage = new Outage(store.name(), environment.clock());
        activity = new Activity(subscribers, environment.clock());
        consumers = new QueueConsumers(
                store, config, subscribers, new QueueConsumer.Shared(decoder, observer, activity, outage, environment));
        inspector = new Inspector(store, environment);
        schema = new SchemaGate(
                () -> {
                    store.prepare();
                    inspector.inspect();
                    consumers.poller.poll();
                },
                outage,
                environment.executor(),
                this::wake);
        lastTick = environment.now();
    }

    /** The hook is run when this node has routed rows that only other nodes consume. It must not block. */
    public void onRoutedForOthers(Runnable wakeOtherNodes) {
        consumers.onRoutedForOthers(wakeOtherNodes);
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
            inspector.tick(now);
            consumers.poller.tick(now);
            consumers.all().forEach(consumer -> consumer.tick(now));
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
            consumers.outbox.wake();
        }
    }

    /** Says that any subscription may have work, or may have been paused or resumed. Never blocks. */
    public void wakeAll() {
        wake();
        if (schema.isOpen() && !stopping) {
            consumers.poller.pollSoon();
        }
    }

    /** Registers this node's subscribers and reads the subscriptions, on the caller's thread. Their tables must be there. */
    public void refresh() throws SQLException {
        consumers.poller.poll();
    }

    /**
     * Waits for the first try at preparing the tables. False if they are not ready yet; ticks go on trying.
     *
     * @throws io.outboxee.internal.store.SchemaMismatch if validation found them incomplete
     */
    public boolean awaitSchema(Duration wait) {
        return schema.await(wait);
    }

    public SchemaGate gate() {
        return schema;
    }

    public Inspector inspector() {
        return inspector;
    }

    public Activity activity() {
        return activity;
    }

    public EngineStatus status() {
        String error = error();
        Map<String, String> stalls = stalls(environment.now());
        String stall = stalls.entrySet().stream()
                .map(each -> (each.getKey().equals(OUTBOX) ? "" : "Subscription " + LogText.quote(each.getKey()) + ": ")
                        + each.getValue())
                .collect(Collectors.joining(" | "));
        stalls.remove(OUTBOX);
        return new EngineStatus(
                schema.isOpen() && !inspector.stopsWrites(),
                error,
                inspector.report(),
                consumers.all().stream()
                        .flatMap(consumer -> consumer.relayOutage().stream())
                        .findFirst()
                        .orElse(null),
                stall.isEmpty() ? null : stall,
                stalls);
    }

    private @Nullable String error() {
        if (inspector.stopsWrites()) {
            return "No event can be stored: " + inspector.report();
        }
        String error = outage.error();
        return error == null && !schema.isOpen() ? "The outbox tables are not ready yet" : error;
    }

    // Health asks too, so a stall is seen even if the ticks have stopped.
    private synchronized Map<String, String> stalls(Instant now) {
        Map<String, String> stalls = new TreeMap<>();
        if (!stopping) {
            List<Stall> causes = Stream.of(schema.stall(), consumers.poller.stall(), consumers.handover.stall())
                    .flatMap(Optional::stream)
                    .toList();
            consumers
                    .outbox
                    .stall(causes, List.of(new Stall(lastTick, "the outbox's timer has not run")), now)
                    .ifPresent(reason -> stalls.put(OUTBOX, reason));
            consumers
                    .bySubscription()
                    .forEach((name, consumer) ->
                            consumer.stall(List.of(), List.of(), now).ifPresent(reason -> stalls.put(name, reason)));
        }
        return stalls;
    }

    /** Starts no more claims or calls. Never blocks. {@link #stop} must follow. */
    public void close() {
        stopping = true;
        consumers.close();
    }

    /**
     * Hands back the rows that wait, lets running calls finish, and writes their outcomes. Calls that outlast the grace
     * are interrupted. Call it outside any transaction.
     */
    public void stop(Duration grace) {
        close();
        if (windDown(grace)) {
            consumers.all().forEach(QueueConsumer::abandonFailedClaims);
            return;
        }
        consumers.all().forEach(QueueConsumer::interruptCalls);
        if (!windDown(GRACE_AFTER_INTERRUPT) && heldRows() > 0) {
            LOG.log(
                    Level.WARNING,
                    consumers.subject() + " stopped with " + heldRows()
                            + " rows unsettled. They are delivered again when their leases run out");
        }
    }

    private int heldRows() {
        return consumers.all().stream().mapToInt(QueueConsumer::heldRows).sum();
    }

    private boolean isWoundDown() {
        boolean done = schema.isIdle() && consumers.poller.isIdle() && consumers.handover.isIdle();
        for (QueueConsumer consumer : consumers.all()) {
            done &= consumer.windDown();
        }
        return done;
    }

    private boolean windDown(Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!isWoundDown()) {
            if (System.nanoTime() - deadline >= 0 || Thread.currentThread().isInterrupted()) {
                return false;
            }
            LockSupport.parkNanos(STOP_POLL.toNanos());
        }
        return true;
    }
}
