package io.outboxee.internal.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.outboxee.EventEnvelope;
import io.outboxee.EventFailed;
import io.outboxee.internal.admin.InboundStatus;
import io.outboxee.internal.config.InboundConfig;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.config.RelayConfig;
import io.outboxee.internal.config.Settings;
import io.outboxee.internal.config.SubscriptionName;
import io.outboxee.internal.consume.Engine;
import io.outboxee.internal.consume.EngineObserver;
import io.outboxee.internal.consume.Environment;
import io.outboxee.internal.consume.Invocation;
import io.outboxee.internal.consume.listener.ListenerSubscriber;
import io.outboxee.internal.inbound.InboundMessage;
import io.outboxee.internal.inbound.InboundMonitor;
import io.outboxee.internal.inbound.InboundReceiver;
import io.outboxee.internal.inbound.InboundSource;
import io.outboxee.internal.inbound.InboundTarget;
import io.outboxee.internal.inbound.MessageReader;
import io.outboxee.internal.payload.PayloadCodec;
import io.outboxee.internal.row.TypePatterns;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.testing.TestDatabase.Scratch;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A receiver and an engine on real threads, with one listener, wired as in a server. */
public final class InboundNode implements AutoCloseable {

    /** Its time limits are those of a relay with this lease. */
    private static final Duration BROKER_LIMIT = Duration.ofSeconds(8);

    /** How many messages it has taken from the client. */
    final AtomicInteger polled = new AtomicInteger();

    /** How often it has tried to store some. */
    final AtomicInteger tries = new AtomicInteger();

    final Queue<EventFailed> notices = new ConcurrentLinkedQueue<>();

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
    private final HikariDataSource pool = new HikariDataSource();
    private final InboundMonitor monitor;
    private final InboundReceiver receiver;
    private final Engine engine;

    InboundNode(Map<String, String> keys, Scratch database, Consumer<EventEnvelope> listener) {
        Settings settings = TestSettings.config(keys, Map.of());
        OutboxConfig outbox = OutboxConfig.read(settings);
        InboundConfig config = InboundConfig.read(settings, outbox).get(0);
        pool.setJdbcUrl(database.url());
        pool.setUsername(database.user());
        pool.setPassword(database.password());
        pool.setMaximumPoolSize(4);
        pool.setConnectionTimeout(500);
        JdbcStore store = new JdbcStore("jdbc/shop", pool, outbox.store(), Clock.systemUTC(), threads);
        engine = new Engine(
                store,
                outbox.subscriptions(),
                List.of(new Listener(listener)),
                PayloadCodec.standard()::read,
                new EngineObserver() {
                    @Override
                    public void failed(EventFailed notice) {
                        notices.add(notice);
                    }
                },
                Environment.system(threads));
        monitor = new InboundMonitor(config, config.provider().text(), Clock.systemUTC());
        InboundTarget target = new InboundTarget(
                config.subscriber(),
                new MessageReader(config, Set.of()),
                (subscriber, rows) -> {
                    tries.incrementAndGet();
                    var stored = store.inbound().storeOnce(subscriber, rows);
                    engine.received(stored);
                    return stored;
                },
                monitor);
        receiver = new InboundReceiver(
                counted(source(keys)), target, BROKER_LIMIT, outbox.engine().stallAfter());
        ticker.scheduleWithFixedDelay(engine::tick, 0, 20, TimeUnit.MILLISECONDS);
        engine.awaitSchema(Duration.ofSeconds(30));
        threads.execute(receiver);
    }

    /** The adapter alone, as a deployment makes and checks it. */
    public static InboundSource source(Map<String, String> keys) {
        Settings settings = TestSettings.config(keys, Map.of());
        InboundConfig config =
                InboundConfig.read(settings, OutboxConfig.read(settings)).get(0);
        return config.provider()
                .choice(Broker.class)
                .source(config, TestSettings.of(settings, RelayConfig.Format.PAYLOAD, BROKER_LIMIT), null);
    }

    public InboundStatus status() {
        return monitor.status();
    }

    private InboundSource counted(InboundSource source) {
        return new InboundSource() {
            @Override
            public List<InboundMessage> poll(Duration wait) throws Exception {
                List<InboundMessage> messages = source.poll(wait.dividedBy(5));
                polled.addAndGet(messages.size());
                return messages;
            }

            @Override
            public void acknowledge() throws Exception {
                source.acknowledge();
            }

            @Override
            public Optional<String> outage() {
                return source.outage();
            }

            @Override
            public void close() throws Exception {
                source.close();
            }
        };
    }

    @Override
    public void close() {
        if (!pool.isClosed()) {
            receiver.stop();
            assertThat(receiver.awaitEnd(Duration.ofSeconds(30))).isTrue();
            ticker.shutdownNow();
            engine.stop(Duration.ofSeconds(1));
            threads.shutdownNow();
            pool.close();
        }
    }

    private static final class Listener extends ListenerSubscriber {
        private final Consumer<EventEnvelope> action;

        Listener(Consumer<EventEnvelope> action) {
            this.action = action;
        }

        @Override
        public String id() {
            return "listener";
        }

        @Override
        public String subscription() {
            return SubscriptionName.DEFAULT;
        }

        @Override
        public TypePatterns types() {
            return TypePatterns.of(List.of("*"));
        }

        @Override
        protected void handle(Invocation call) {
            List<EventEnvelope> events = call.events();
            events.forEach(action);
        }
    }
}
