package io.outboxee.benchmark.app;

import io.outboxee.benchmark.app.Messages.Condition;
import io.outboxee.benchmark.app.Messages.Consumer;
import io.outboxee.benchmark.app.Messages.Race;
import io.outboxee.benchmark.app.Messages.Subscribed;
import io.outboxee.internal.config.SchemaMode;
import io.outboxee.internal.config.StoreSettings;
import io.outboxee.internal.config.TableName;
import io.outboxee.internal.consume.Engine;
import io.outboxee.internal.consume.EngineObserver;
import io.outboxee.internal.consume.Environment;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.payload.PayloadCodec;
import io.outboxee.internal.platform.Outbox;
import io.outboxee.internal.platform.OutboxTable;
import io.outboxee.internal.platform.listener.Listeners;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.internal.telemetry.Telemetry;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedScheduledExecutorService;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/**
 * Starts our consumer for one turn, from the deployment's own settings, listeners, relay and threads. Deploying anew
 * for each turn would throw away the compiled code.
 */
@ApplicationScoped
public class Engines {

    private final DataSource pool = Pools.named(Pools.OURS);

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

    private static volatile OutboxTable latestTable;

    public static OutboxTable latestTable() {
        return latestTable;
    }

    public void createTable(String table) throws SQLException {
        store(table, SchemaMode.MIGRATE).prepare();
    }

    public AutoCloseable start(Consumer consumer) {
        return start(consumer, outbox.subscribers());
    }

    public AutoCloseable start(Subscribed wanted) {
        CompletableFuture<Void> endOfTurn = new CompletableFuture<>();
        Subscriber listener = outbox.subscribers().get(0);
        List<Subscriber> subscribers = new ArrayList<>(List.of(listener));
        wanted.others()
                .forEach(name -> subscribers.add(new Resubscribed(listener, name, wanted.condition(), endOfTurn)));
        AutoCloseable engine = start(new Consumer(wanted.table()), subscribers);
        return () -> {
            endOfTurn.complete(null);
            engine.close();
        };
    }

    public AutoCloseable start(Race race) {
        List<Subscriber> ofItsKind = outbox.subscribers().stream()
                .filter(each -> each.id().startsWith(race.work().name().toLowerCase(Locale.ROOT)))
                .toList();
        List<Subscriber> subscribers = race.names().stream()
                .map(name -> ofItsKind.stream()
                        .filter(each -> each.subscription().equals(name))
                        .findFirst()
                        .orElseGet(() -> new Resubscribed(ofItsKind.get(0), name, Condition.HEALTHY, null)))
                .toList();
        return start(new Consumer(Race.TABLE), subscribers);
    }

    private AutoCloseable start(Consumer consumer, List<Subscriber> subscribers) {
        JdbcStore store = store(consumer.table(), SchemaMode.NONE);
        EngineObserver observer = telemetry.around(listeners.failureNotices(outbox.transactions()));
        Engine engine = new Engine(
                store,
                outbox.config().subscriptions().map(given -> given.enabledWith(given.pollInterval())),
                subscribers,
                codec::read,
                observer,
                Environment.system(outbox.executor()));
        latestTable = new OutboxTable(store, engine, observer, () -> {});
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

    private JdbcStore store(String table, SchemaMode schema) {
        StoreSettings given = outbox.config().store();
        return new JdbcStore(
                Pools.OURS,
                pool,
                new StoreSettings(
                        TableName.parse(table),
                        given.channel(),
                        given.claimStrategy(),
                        schema,
                        given.statementTimeout()),
                Clock.systemUTC(),
                outbox.executor());
    }
}
