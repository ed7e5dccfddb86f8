package io.outboxee.benchmark.app;

import io.outboxee.benchmark.app.Messages.Consumer;
import io.outboxee.benchmark.app.Messages.Subscribed;
import io.outboxee.internal.config.SchemaMode;
import io.outboxee.internal.config.StoreSettings;
import io.outboxee.internal.config.TableName;
import io.outboxee.internal.consume.Engine;
import io.outboxee.internal.consume.Environment;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.payload.PayloadCodec;
import io.outboxee.internal.platform.Outbox;
import io.outboxee.internal.platform.listener.Listeners;
import io.outboxee.internal.relay.RelaySubscriber;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.internal.telemetry.Telemetry;
import io.outboxee.spi.Downstream;
import io.outboxee.spi.SendResult;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedScheduledExecutorService;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/**
 * Starts our consumer for one turn, from the deployment's own settings, listeners, relay and threads. Deploying anew
 * for each turn would throw away the compiled code.
 */
@ApplicationScoped
public class Engines {

    @Resource(lookup = Pools.OURS)
    DataSource pool;

    @Resource
    ManagedScheduledExecutorService scheduler;

    @Inject
    Outbox outbox;

    @Inject
    Listeners listeners;

    @Inject
    Telemetry telemetry;

    @Inject
    PayloadCodec codec;

    private final AtomicInteger borrowed = new AtomicInteger();

    public void createTable(String table) throws SQLException {
        store(table, SchemaMode.MIGRATE).prepare();
    }

    public AutoCloseable start(Consumer consumer) {
        return start(consumer, subscribers());
    }

    public AutoCloseable start(Subscribed wanted) {
        CompletableFuture<Void> endOfTurn = new CompletableFuture<>();
        Subscriber listener = outbox.subscribers().get(0);
        List<Subscriber> subscribers = new ArrayList<>(List.of(listener));
        wanted.others()
                .forEach(name -> subscribers.add(new Resubscribed(listener, name, wanted.condition(), endOfTurn)));
        AutoCloseable engine = start(new Consumer(wanted.table(), 0), subscribers);
        return () -> {
            endOfTurn.complete(null);
            engine.close();
        };
    }

    /** How many threads are in an engine's code at this moment. */
    static long busyThreads() {
        return Thread.getAllStackTraces().values().stream()
                .filter(stack -> Arrays.stream(stack)
                        .anyMatch(frame -> frame.getClassName().startsWith(Engine.class.getPackageName())))
                .count();
    }

    private AutoCloseable start(Consumer consumer, List<Subscriber> subscribers) {
        Engine engine = new Engine(
                store(consumer.table(), SchemaMode.NONE),
                outbox.config()
                        .subscriptions()
                        .map(given -> given.enabledWith(given.pollInterval()))
                        .map(given -> consumer.batchSize() == 0 ? given : given.withBatchSize(consumer.batchSize())),
                subscribers,
                codec::read,
                telemetry.around(listeners.failureNotices(outbox.transactions())),
                Environment.system(outbox.executor()));
        engine.tick();
        engine.awaitSchema(Duration.ofSeconds(5));
        engine.tick();
        long interval = engine.tickInterval().toMillis();
        Future<?> ticks = scheduler.scheduleWithFixedDelay(engine::tick, interval, interval, TimeUnit.MILLISECONDS);
        return () -> {
            ticks.cancel(false);
            engine.stop(Duration.ofSeconds(30));
        };
    }

    /** The engine borrows one for each of its transactions. */
    public int connectionsBorrowed() {
        return borrowed.get();
    }

    public long pollMillis() {
        return outbox.config().engine().pollInterval().toMillis();
    }

    private JdbcStore store(String table, SchemaMode schema) {
        StoreSettings given = outbox.config().store();
        return new JdbcStore(
                Pools.OURS,
                countingPool(),
                new StoreSettings(
                        TableName.parse(table),
                        given.channel(),
                        given.claimStrategy(),
                        schema,
                        given.statementTimeout()),
                Clock.systemUTC(),
                outbox.executor());
    }

    // The tally only counts what the relay sends. Which events they were is read from the topic.
    private List<Subscriber> subscribers() {
        return outbox.subscribers().stream()
                .map(each -> each instanceof RelaySubscriber relay ? counted(relay) : each)
                .toList();
    }

    private Subscriber counted(RelaySubscriber relay) {
        Tally tally = Tally.current();
        AtomicInteger sent = new AtomicInteger();
        Downstream counting = events -> {
            List<SendResult> results = relay.downstream().send(events);
            results.stream()
                    .filter(result -> result.status() == SendResult.Status.ACCEPTED)
                    .forEach(accepted -> tally.count(sent.getAndIncrement()));
            return results;
        };
        return new RelaySubscriber(
                relay.subscription(),
                relay.types(),
                counting,
                outbox.config().engine().batchSize(),
                Clock.systemUTC());
    }

    private DataSource countingPool() {
        InvocationHandler counter = (proxy, method, arguments) -> {
            if (method.getName().equals("getConnection")) {
                borrowed.incrementAndGet();
            }
            try {
                return method.invoke(pool, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return (DataSource)
                Proxy.newProxyInstance(Engines.class.getClassLoader(), new Class<?>[] {DataSource.class}, counter);
    }
}
