package io.outboxee.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.OutboxFilter;
import io.outboxee.internal.admin.InboundStatus;
import io.outboxee.internal.config.InboundConfig;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.config.Settings;
import io.outboxee.internal.config.TableName;
import io.outboxee.internal.config.TestConfig;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.inbound.InboundMessage;
import io.outboxee.internal.inbound.InboundMonitor;
import io.outboxee.internal.inbound.InboundReceiver;
import io.outboxee.internal.inbound.InboundSource;
import io.outboxee.internal.inbound.InboundTarget;
import io.outboxee.internal.inbound.MessageReader;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.ReceivedRow;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.write.inbox.Verdict;
import io.outboxee.spi.SendResult;
import io.outboxee.testing.TestDatabase;
import io.outboxee.testing.TestLog;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of received messages in each database. outbox-ejb has the contract for the brokers. */
@OnEachDatabase
class InboundTest extends SubscriptionContract {

    private final Settings settings = TestConfig.settings(
            Map.of(),
            "firefly.eda.provider=database",
            "firefly.eda.inbound.in.provider=kafka",
            "firefly.eda.inbound.in.source=things",
            "firefly.eda.inbound.in.format=payload");
    private final OutboxConfig outbox = OutboxConfig.read(settings);
    private final InboundConfig config = InboundConfig.read(settings, outbox).get(0);
    private final MessageReader reader = new MessageReader(config, Set.of());
    private final InboundMonitor monitor = new InboundMonitor(config, "kafka", clock);
    private final Listener listener = Listener.named("listener");
    private final List<String> relayed = new ArrayList<>();

    private static InboundMessage message(String id, String body) {
        return new InboundMessage("things", id, "k", "thing.happened", Map.of(), body.getBytes(UTF_8), null);
    }

    private List<ReceivedRow> rows(String... ids) {
        return Stream.of(ids).map(id -> reader.read(message(id, "{}"))).toList();
    }

    private List<String> store(List<ReceivedRow> rows) throws SQLException {
        return node().store().inbound().storeOnce(config.subscriber(), rows).stream()
                .map(stored -> stored.row().eventId())
                .toList();
    }

    private TestNode relaying(String subscription, Subscriber... listeners) {
        TestNode node = node(listeners);
        node.relay = new Relay(subscription, "*", batch -> {
            batch.forEach(event -> relayed.add(event.eventId()));
            return Collections.nCopies(batch.size(), SendResult.accepted());
        });
        return node.drain();
    }

    @Test
    void aMessageIsStoredOnceForEachNameInTheOrderOfItsFirstArrival() throws SQLException {
        assertThat(store(rows("z", "a", "z", "A"))).containsExactly("z", "a", "A");
        assertThat(store(rows("a", "m", "A"))).containsExactly("m");
        assertThat(node().store().inbound().storeOnce("another", rows("z"))).hasSize(1);

        node(listener).drain();

        assertThat(listener.ids()).containsExactly("z", "a", "A", "m", "z");
    }

    @Test
    void inARollingDeploymentAnOldNodeLeavesAnEventForTheNewListener() throws SQLException {
        store(List.of(new MessageReader(config, Set.of("thing.happened")).read(message("e", "{}"))));
        pass(5, node(new Listener("old", "other.type", event -> {})));
        Listener added = new Listener("new", "thing.happened", event -> {});

        pass(5, node(added));

        assertThat(added.ids()).containsExactly("e");
    }

    @Test
    void aDatabaseThatHangsIsReportedAsAStall() throws SQLException {
        assumeTrue(target.database == TestDatabase.POSTGRESQL);
        try (Transaction rival = begin()) {
            rival.store().firstTime(config.subscriber(), "a");
            try (Running running = new Running(message("a", "{}"))) {
                eventually().until(() -> {
                    running.receiver.supervise();
                    return monitor.status().state() == InboundStatus.State.STALLED;
                });
                assertThat(monitor.status().reason()).contains("has not taken a batch");

                rival.connection().rollback();

                eventually().until(() -> running.acknowledged.get() == 1);
            }
        }
    }

    @Test
    void noMessageIsTakenBeforeTheDatabaseHasAnswered() {
        TestNode cutOff = node();
        cutOff.dataSource = Connections.source(() -> {
            throw new SQLException("Connection refused", "08001");
        });

        try (Running running = new Running(cutOff, message("a", "{}"))) {
            eventually().until(() -> monitor.status().state() == InboundStatus.State.STALLED);

            assertThat(running.batches).hasSize(1);
        }
    }

    @Test
    void aBatchThatFailsLeavesNoInboxEntry() throws SQLException {
        TestNode broken = node();
        broken.table = TableName.parse("no_such_outbox");

        assertThatThrownBy(() -> broken.store().inbound().storeOnce(config.subscriber(), rows("a", "b")))
                .isInstanceOf(SQLException.class);

        assertThat(store(rows("a", "b"))).containsExactly("a", "b");
    }

    @Test
    void nodesThatRaceOverTheSameMessagesKeepTheirOrder() throws Exception {
        List<String> ids = IntStream.range(0, 120).mapToObj(n -> "e" + n).toList();
        ExecutorService nodes = Executors.newFixedThreadPool(3);
        List<Future<?>> running = new ArrayList<>();
        for (int size : List.of(7, 11, 30)) {
            running.add(nodes.submit(() -> {
                for (List<String> batch : Sql.chunks(ids, size)) {
                    store(rows(batch.toArray(String[]::new)));
                }
                return null;
            }));
        }
        nodes.shutdown();
        for (Future<?> node : running) {
            node.get();
        }

        assertThat(db.column("SELECT event_id FROM firefly_eda_outbox ORDER BY id"))
                .isEqualTo(ids);
    }

    @ParameterizedTest
    @ValueSource(strings = {"default", "broker"})
    void theRelaySendsNoReceivedEventOnNotEvenInABackfill(String subscription) throws SQLException {
        TestNode node = relaying(subscription, listener);
        store(rows("received"));
        publish(new NewRow("own", "t", "d", "{}", Map.of("note", ",\"x-outbox-inbound\":"), "k", null, false));
        pass(10, node);
        assertThat(relayed).containsExactly("own");
        assertThat(listener.ids()).containsExactly("received", "own");

        subscriptionsOf(node, listener).backfill(subscription, Instant.EPOCH);
        pass(10, node);

        assertThat(relayed).containsExactly("own", "own");
        assertThat(db.count("status <> 'PUBLISHED'")).isZero();
        assertThat(copies("event_id")).isEmpty();
    }

    @Test
    void aReceivedEventThatIsRetriedAndReplayedIsNotRelayed() throws SQLException {
        AtomicBoolean broken = new AtomicBoolean(true);
        Listener flaky = failingWhile(broken, "flaky");
        TestNode node = relaying("default", flaky);
        store(rows("received"));
        pass(10, node);
        broken.set(false);

        assertThat(admin().replay(OutboxFilter.failed())).isEqualTo(1);
        pass(10, node);

        assertThat(flaky.ids()).hasSize(4);
        assertThat(row("received", "status")).containsExactly("PUBLISHED");
        assertThat(relayed).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnreadableMessageFailsOnceAndHoldsBackItsKeyUntilItIsDiscarded(boolean routed) throws SQLException {
        TestNode node = node(listener, Listener.named("mail").in(routed ? "mail" : "default"));
        store(List.of(
                rows("before").get(0),
                reader.read(message("bad", "{")),
                rows("after").get(0)));

        pass(70, node);
        assertThat(listener.ids()).containsExactly("before");
        assertThat(node.failures).singleElement().satisfies(failed -> {
            assertThat(failed.envelope().eventId()).isEqualTo("bad");
            assertThat(failed.reason()).contains("unreadable message: invalid JSON");
        });

        assertThat(admin().discard(OutboxFilter.failed())).isOne();
        pass(10, node);
        assertThat(listener.ids()).containsExactly("before", "after");
    }

    @Test
    void oneIdIsAnEventFromEachSourceAndAmbiguousFromOne() throws SQLException {
        Settings other = TestConfig.settings(
                Map.of(),
                "firefly.eda.inbound.shop.provider=kafka",
                "firefly.eda.inbound.shop.source=things",
                "firefly.eda.inbound.shop.format=payload");
        InboundConfig shop = InboundConfig.read(other, outbox).get(0);
        store(List.of(reader.read(message("1001", "[\"A-17\"]"))));
        node().store()
                .inbound()
                .storeOnce(
                        shop.subscriber(),
                        List.of(new MessageReader(shop, Set.of()).read(message("1001", "[\"B-4\"]"))));
        store(List.of(reader.read(message("1001", "[\"A-18\"]"))));

        pass(10, node(listener));

        assertThat(listener.ids()).containsExactly("1001", "1001");
        assertThat(db.rows("SELECT payload, error_message FROM firefly_eda_outbox WHERE status = 'FAILED'"))
                .containsExactly(List.of("[\"A-18\"]", Verdict.AMBIGUITY));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWrapperStaysInSightAndReachesNobodyThroughReplaysAndBackfills(boolean routed) throws SQLException {
        Listener mail = Listener.named("mail").in(routed ? "mail" : "default");
        TestNode node = relaying("default", listener, mail);
        store(List.of(rows("good").get(0), reader.read(message("bad", "抹茶\0"))));

        pass(10, node);

        assertThat(admin().replay(OutboxFilter.failed())).isEqualTo(1);
        pass(10, node);
        subscriptionsOf(node, listener, mail).backfill(mail.subscription(), Instant.EPOCH);
        pass(10, node);

        assertThat(listener.ids()).containsOnly("good");
        assertThat(mail.ids()).containsOnly("good");
        assertThat(relayed).isEmpty();
        assertThat(admin().find(OutboxFilter.failed(), 10)).singleElement().satisfies(row -> {
            assertThat(row.eventId()).isEqualTo("bad");
            assertThat(row.error().orElseThrow()).contains("unreadable message: invalid JSON");
            assertThat(admin().event(row.id()).orElseThrow().payload())
                    .contains(Base64.getEncoder().encodeToString("抹茶\0".getBytes(UTF_8)));
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplayedWrapperThatNobodyListensForIsFailedAgain(boolean routed) throws SQLException {
        TestNode node = node(new Listener("mail", "other", event -> {}).in(routed ? "mail" : "default"));
        store(List.of(reader.read(message("bad", "{"))));

        pass(10, node);
        for (int round = 0; round < 2; round++) {
            assertThat(admin().replay(OutboxFilter.failed())).isEqualTo(1);
            pass(10, node);
        }

        assertThat(admin().find(OutboxFilter.failed(), 10))
                .singleElement()
                .satisfies(row -> assertThat(row.error().orElseThrow()).contains("unreadable message"));
    }

    @Test
    void anotherUnreadableBodyUnderTheSameIdIsKeptToo() throws SQLException {
        store(List.of(reader.read(message("e", "{"))));
        InboundMessage redelivered = new InboundMessage(
                "things", "e", "k", "thing.happened", Map.of("x-delivery-count", "1"), "{".getBytes(UTF_8), null);

        assertThat(store(List.of(reader.read(redelivered)))).isEmpty();
        assertThat(store(List.of(reader.read(message("e", "["))))).hasSize(1);
        assertThat(db.column("SELECT headers FROM firefly_eda_outbox"))
                .hasSize(2)
                .allMatch(headers -> headers.contains("unreadable message"));
    }

    @Test
    void anEventThatCameUnreadableGetsThroughWhenItComesAgainReadable() throws SQLException {
        ReceivedRow bad = reader.read(message("e", "{"));

        assertThat(store(List.of(bad, bad))).hasSize(1);
        assertThat(store(rows("e"))).containsExactly("e");
    }

    @Test
    void aMessageThatCannotBeStoredStallsOnlyThoseBehindItAndIsNotAcknowledged() throws Exception {
        assumeTrue(target.database == TestDatabase.POSTGRESQL);
        db.update("ALTER TABLE firefly_eda_outbox ADD CONSTRAINT picky CHECK (event_id <> 'b')");
        try (TestLog log = new TestLog();
                Running running = new Running(message("a", "{}"), message("b", "[\"secret\"]"), message("c", "{}"))) {
            eventually().until(() -> monitor.status().stored() == 1);
            assertThat(monitor.status().state()).isEqualTo(InboundStatus.State.STALLED);
            assertThat(monitor.status().reason()).contains("picky").doesNotContain("secret");
            assertThat(running.acknowledged).hasValue(0);

            db.update("ALTER TABLE firefly_eda_outbox DROP CONSTRAINT picky");
            eventually().until(() -> monitor.status().state() == InboundStatus.State.RECEIVING);

            assertThat(running.acknowledged).hasValue(1);
            assertThat(db.column("SELECT event_id FROM firefly_eda_outbox ORDER BY id"))
                    .containsExactly("a", "b", "c");
            assertThat(log.lines().stream().filter(line -> line.contains("is stalled")))
                    .hasSize(1);
        } finally {
            db.update("ALTER TABLE firefly_eda_outbox DROP CONSTRAINT IF EXISTS picky");
        }
    }

    @Test
    void aValueThatTheDatabaseRefusesIsWrapped() {
        boolean postgresql = target.database == TestDatabase.POSTGRESQL;
        assumeTrue(postgresql || target.database == TestDatabase.MARIADB);
        // The second is how MariaDB keeps a JSON column, such as LaraFly's. It allows 32 levels.
        String check = postgresql ? "CAST(payload AS jsonb) IS NOT NULL" : "JSON_VALID(payload)";
        String refused = postgresql ? "[\"\\u0000\"]" : "[".repeat(40) + "]".repeat(40);
        db.update("ALTER TABLE firefly_eda_outbox ADD CONSTRAINT as_json CHECK (" + check + ")");
        try (Running running = new Running(message("a", "{}"), message("b", refused), message("c", "{}"))) {
            eventually().atMost(Duration.ofSeconds(20)).until(() -> running.acknowledged.get() == 1);
            pass(10, node(listener));

            assertThat(db.column("SELECT CONCAT(event_id, ' ', status) FROM firefly_eda_outbox ORDER BY id"))
                    .containsExactly("a PUBLISHED", "b FAILED", "c PENDING");
            assertThat(row("b", "error_message").get(0)).contains("the database refuses it");
        } finally {
            db.update("ALTER TABLE firefly_eda_outbox DROP CONSTRAINT as_json");
        }
    }

    @Test
    void aTypeThatANarrowColumnRefusesIsLeftOutOfTheWrapper() {
        assumeTrue(target.database == TestDatabase.POSTGRESQL);
        db.update(
                "ALTER TABLE firefly_eda_outbox ADD CONSTRAINT narrow CHECK (convert_to(event_type, 'LATIN1') IS NOT NULL)");
        InboundMessage refused = new InboundMessage("things", "b", "k", "抹茶", Map.of(), "{}".getBytes(UTF_8), null);
        try (Running running = new Running(refused, message("c", "{}"))) {
            eventually().atMost(Duration.ofSeconds(10)).until(() -> running.acknowledged.get() == 1);

            assertThat(db.rows("SELECT event_id, event_type, partition_key FROM firefly_eda_outbox ORDER BY id"))
                    .containsExactly(List.of("b", "outbox.unreadable", "k"), List.of("c", "thing.happened", "k"));
            assertThat(RowJson.scalars(row("b", "payload").get(0))).containsEntry("type", "抹茶");
        } finally {
            db.update("ALTER TABLE firefly_eda_outbox DROP CONSTRAINT narrow");
        }
    }

    @Test
    void aClientThatHangsIsReportedInterruptedAndConnectedAgain() {
        try (TestLog log = new TestLog();
                Running running = new Running()) {
            eventually().until(() -> {
                running.receiver.supervise();
                return running.closed.get() > 0;
            });
            running.batches.add(List.of(message("a", "{}")));

            eventually().until(() -> running.acknowledged.get() == 1);
            assertThat(log.lines()).anyMatch(line -> line.contains("is down") && line.contains("has not returned"));
        }
    }

    /** A receiver on a source whose poll hangs once its batches have run out. */
    private final class Running implements AutoCloseable {
        final BlockingQueue<List<InboundMessage>> batches = new LinkedBlockingQueue<>();
        final AtomicInteger acknowledged = new AtomicInteger();
        final AtomicInteger closed = new AtomicInteger();
        final InboundReceiver receiver;

        Running(InboundMessage... batch) {
            this(node(), batch);
        }

        Running(TestNode node, InboundMessage... batch) {
            batches.add(List.of(batch));
            InboundSource source = new InboundSource() {
                @Override
                public List<InboundMessage> poll(Duration wait) throws InterruptedException {
                    return batches.take();
                }

                @Override
                public void acknowledge() {
                    acknowledged.incrementAndGet();
                }

                @Override
                public void close() {
                    closed.incrementAndGet();
                }
            };
            receiver = new InboundReceiver(
                    source,
                    new InboundTarget(config.subscriber(), reader, node.store().inbound(), monitor),
                    Duration.ofMillis(50),
                    Duration.ofMillis(50));
            new Thread(receiver).start();
        }

        @Override
        public void close() {
            receiver.stop();
            eventually().until(() -> {
                receiver.interrupt();
                return receiver.awaitEnd(Duration.ZERO);
            });
        }
    }
}
