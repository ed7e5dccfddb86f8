package io.outboxee.internal.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.EventEnvelope;
import io.outboxee.EventFailed;
import io.outboxee.internal.admin.InboundStatus;
import io.outboxee.internal.admin.InboundStatus.State;
import io.outboxee.internal.config.ConfigException;
import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.write.inbox.Verdict;
import io.outboxee.spi.SendResult;
import io.outboxee.testing.TcpProxy;
import io.outboxee.testing.TestDatabase;
import io.outboxee.testing.TestDatabase.Scratch;
import io.outboxee.testing.TestLog;
import io.outboxee.testing.TestServices;
import io.outboxee.testing.broker.TestBroker;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What receiving promises, on each real broker: from its client, through the table, to a listener. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(180)
public abstract class InboundContract<B extends TestBroker> {

    protected static final String IN = "firefly.eda.inbound.in.";
    private static final int KEYS = 5;
    private static final String TRACE = "00-7c1e5a90d3b24f68a1c04e9b52d7f831-3fa85c10e97b42d6-01";

    protected B broker;
    protected final Queue<EventEnvelope> heard = new ConcurrentLinkedQueue<>();

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private Scratch database;

    protected abstract B startBroker();

    protected abstract Broker provider();

    /** Sends with the broker's own client, as another application would. */
    protected abstract void send(String source, List<Raw> messages) throws Exception;

    /** One that is set up as the manual says for order on several nodes. */
    protected String newOrderedSource() {
        return broker.newDestination();
    }

    @BeforeAll
    void openBroker() {
        broker = startBroker();
        database = (TestServices.setting("postgresql", "URL").isPresent()
                        ? TestDatabase.POSTGRESQL
                        : TestDatabase.SQLITE)
                .create();
    }

    @AfterEach
    void closeWhatTheTestOpened() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
        heard.clear();
        broker.start();
        execute("DROP TABLE IF EXISTS firefly_eda_outbox");
        execute("DROP TABLE IF EXISTS firefly_eda_inbox");
    }

    @AfterAll
    void closeBroker() {
        if (broker != null) {
            broker.close();
            database.close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void whatOurRelaySendsArrivesWholeAndOnce(Format format) {
        String source = broker.newDestination();
        Map<String, String> headers = Map.of(
                "partition_key",
                "Zoë",
                "x-correlation-id",
                "c-1",
                "x-causation-id",
                "e-0",
                "traceparent",
                TRACE,
                "tenant",
                "acme");
        EventEnvelope event = EventEnvelope.builder()
                .eventId("é-1")
                .eventType("order.placed")
                .destination(source)
                .payload("{\"tea\":\"抹茶 🍵\",\"price\":1.10}")
                .partitionKey("Zoë")
                .headers(headers)
                .build();
        relay(format, List.of(event));
        relay(format, List.of(event));
        relay(format, List.of(keyed(source, "Zoë", 2)));

        node(source, "format", format.name());

        eventually(() -> assertThat(heardIds()).containsExactly("é-1", "Zoë:2"));
        EventEnvelope first = heard.element();
        assertThat(List.of(first.eventType(), first.destination(), first.payload(), first.partitionKey()))
                .containsExactly("order.placed", source, event.payload(), Optional.of("Zoë"));
        assertThat(first.headers()).isEqualTo(TestSettings.with(headers, "x-outbox-inbound", "in"));
    }

    @ParameterizedTest
    @EnumSource
    void eventsThatShareAnIdArriveOnceEachAndAnotherPayloadIsKeptInSight(Format format) throws SQLException {
        String source = broker.newDestination();
        String due = "2026-10-12T10:00:00.125Z";
        Supplier<EventEnvelope.Builder> placed = () -> EventEnvelope.builder()
                .eventId("e")
                .eventType("placed")
                .destination(source)
                .payload("{\"seat\":1}");
        List<EventEnvelope> events = List.of(
                placed.get().build(),
                placed.get().eventType("paid").build(),
                placed.get().headers(Map.of(NewRow.DUE_HEADER, due)).build(),
                placed.get().payload("{\"seat\":2}").build());
        relay(format, events);
        relay(format, events);
        relay(format, List.of(keyed(source, "last", 0)));

        InboundNode node = node(source, "format", format.name());

        eventually(() -> assertThat(heard)
                .extracting(EventEnvelope::eventType, event -> event.headers().get(NewRow.DUE_HEADER))
                .containsExactlyInAnyOrder(
                        tuple("placed", null), tuple("paid", null), tuple("placed", due), tuple("step", null)));
        eventually(() -> assertThat(node.status().ambiguous()).isOne());
        assertThat(failed("error_message")).containsExactly(Verdict.AMBIGUITY);
        eventually(() -> assertThat(node.notices)
                .extracting(
                        notice -> notice.envelope().eventId(),
                        notice -> notice.envelope().payload(),
                        EventFailed::subscription,
                        EventFailed::reason)
                .containsExactly(tuple("e", "{\"seat\":2}", "default", Verdict.AMBIGUITY)));
    }

    @Test
    void whatLaraFlySendsTwiceArrivesOnce() throws Exception {
        String source = broker.newDestination();
        String body = "{\"eventType\":\"OrderPlaced\",\"destination\":\"cqrs.events\",\"payload\":%s,\"headers\":%s,"
                + "\"eventId\":\"%s\",\"timestamp\":\"2026-10-12T09:30:16+00:00\"}";
        String domainEvent = "{\"eventId\":\"6f1c\",\"occurredAt\":{\"date\":\"2026-10-12 09:30:15.184213\"}}";
        String keyed = "{\"partition_key\":\"k\"}";
        send(
                source,
                Stream.of(
                                body.formatted(domainEvent, keyed, "1"),
                                body.formatted(domainEvent, keyed, "2"),
                                body.formatted("[]", "[]", "3"))
                        .map(text -> new Raw(null, Map.of(), text.getBytes(UTF_8)))
                        .toList());

        InboundNode node = node(source);

        eventually(() -> assertThat(heard)
                .extracting(EventEnvelope::eventId, EventEnvelope::partitionKey)
                .containsExactlyInAnyOrder(tuple("6f1c", Optional.of("k")), tuple("3", Optional.empty())));
        eventually(() -> assertThat(node.status())
                .extracting(InboundStatus::stored, InboundStatus::duplicates)
                .containsExactly(2L, 1L));
    }

    @Test
    void badMessagesAreKeptAsFailedRowsAndOtherKeysGoOn() throws Exception {
        String source = broker.newDestination();
        List<byte[]> bodies = List.of(
                new byte[0],
                new byte[] {(byte) 0xff, 0, 1},
                "<order/>".getBytes(UTF_8),
                ("[" + " ".repeat(200_000) + "]").getBytes(UTF_8));
        List<Raw> messages = new ArrayList<>();
        bodies.forEach(body -> messages.add(new Raw("bad" + body.length, Map.of(), body)));
        messages.add(new Raw("k", Map.of(broker.headerName("event-id"), "x".repeat(300)), "[1]".getBytes(UTF_8)));
        messages.add(new Raw("k", Map.of(), "[2]".getBytes(UTF_8)));
        send(source, messages);

        InboundNode node = node(source, "format", "payload", "event-type", "thing");

        eventually(() -> assertThat(heard).extracting(EventEnvelope::payload).containsExactly("[1]", "[2]"));
        assertThat(heard.element().eventId()).startsWith("sha256:");
        eventually(() -> assertThat(failed("payload").stream()
                        .map(wrapper -> Base64.getDecoder()
                                .decode(RowJson.scalars(wrapper).get("base64"))))
                .containsExactlyInAnyOrderElementsOf(bodies));
        assertThat(String.join("\n", failed("error_message")))
                .contains("empty", "no UTF-8", "invalid JSON", "max-payload-bytes");
        assertThat(node.status().unreadable()).isEqualTo(4);
        assertAllWasAcknowledged(node, source);
    }

    @Test
    void withTheDatabaseDownNothingIsAcknowledgedAndNoMoreIsTaken() throws Exception {
        assumeTrue(database.url().startsWith("jdbc:postgresql:"));
        String source = broker.newDestination();
        TcpProxy line = closeLater(TcpProxy.to(database.url()));
        Scratch proxied = new Scratch(line.reroute(database.url()), database.user(), database.password(), () -> {});
        InboundNode node = closeLater(new InboundNode(config(source), proxied, heard::add));
        awaitState(node, State.RECEIVING);

        line.cut();
        relay(Format.LARAFLY, steps(source, 0, 120));
        assertThat(awaitState(node, State.STALLED).reason()).contains("messages cannot be stored");
        int taken = node.polled.get();
        int tries = node.tries.get();
        eventually(() -> assertThat(node.tries).hasValueGreaterThan(tries + 1));
        assertThat(node.polled).hasValue(taken).hasValueBetween(1, 500);
        node.close();

        InboundNode next = node(source);
        awaitInOrder(120);
        assertThat(next.status().duplicates()).isZero();
    }

    @Test
    void aBrokerThatIsDownAtFirstOrLaterIsReportedAndFoundAgain() {
        String source = broker.newDestination();
        relay(Format.LARAFLY, steps(source, 0, 3));
        TestLog log = closeLater(new TestLog());
        broker.stop();
        InboundNode node = node(source);
        eventually(() -> assertThat(log.lines()).anyMatch(line -> line.contains("\"in\" is down")));
        broker.start();
        awaitInOrder(3);
        awaitState(node, State.RECEIVING);

        broker.stop();
        InboundStatus down = awaitState(node, State.DOWN);
        assertThat(down.since()).isAfter(down.lastMessage());
        assertThat(down.reason()).isNotBlank();
        broker.start();
        relay(Format.LARAFLY, steps(source, 3, 6));

        awaitInOrder(6);
        awaitState(node, State.RECEIVING);
        assertThat(log.lines()).anyMatch(line -> line.contains("\"in\" is receiving again"));
    }

    @Test
    void aMissingSourceAndAWrongPasswordAreReported() {
        String source = broker.missingDestination();
        Map<String, String> wrong = config(source);
        wrong.putAll(broker.config("not-the-password"));
        try (InboundNode refused = new InboundNode(wrong, database, heard::add)) {
            eventually(() -> assertThat(refused.status().reason())
                    .containsPattern("(?i)authentication|security")
                    .doesNotContain("not-the-password"));
        }

        InboundNode node = node(source);
        eventually(() -> assertThat(node.status().reason()).contains(source));
        assertThat(node.status().state()).isEqualTo(State.DOWN);
        broker.create(source);
        relay(Format.LARAFLY, steps(source, 0, 1));

        awaitInOrder(1);
    }

    @Test
    void keysKeepTheirOrderWhileNodesComeAndGo() {
        String source = newOrderedSource();
        Deque<InboundNode> nodes = new ArrayDeque<>(List.of(node(source), node(source)));
        for (int round = 0; round < 3; round++) {
            int from = round * 100;
            int before = heard.size();
            CompletableFuture<Void> sending =
                    CompletableFuture.runAsync(() -> relay(Format.LARAFLY, steps(source, from, from + 100)));
            eventually(() -> assertThat(heard).hasSizeGreaterThan(before));
            nodes.remove().close();
            nodes.add(node(source));
            sending.join();
        }

        awaitInOrder(300);
    }

    @Test
    void aSourceThatIsNoneStopsTheDeployment() {
        assertThatThrownBy(() -> InboundNode.source(config("one, topic://two")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(IN + "source is \"one, topic://two\", but must be");
    }

    /** With the inbox emptied, whatever the broker still held would be stored a second time. */
    private void assertAllWasAcknowledged(InboundNode node, String source) throws SQLException {
        node.close();
        heard.clear();
        execute("DELETE FROM firefly_eda_inbox");
        InboundNode next = node(source);
        relay(Format.LARAFLY, List.of(keyed(source, "k", 0)));
        eventually(() -> assertThat(heardIds()).containsExactly("k:0"));
        assertThat(next.polled).hasValue(1);
    }

    /** The pairs are keys under the inbound name, and their values. */
    protected Map<String, String> config(String source, String... pairs) {
        Map<String, String> keys = new HashMap<>(broker.config());
        keys.put("firefly.eda.provider", "database");
        keys.put("firefly.eda.database.max-payload-bytes", "100000");
        keys.put("firefly.eda.database.poll-interval-ms", "100");
        keys.put("firefly.eda.kafka.consumer.heartbeat.interval.ms", "100");
        keys.put("firefly.eda.kafka.consumer.fetch.max.wait.ms", "100");
        keys.put(IN + "provider", provider().toString());
        keys.put(IN + "source", source);
        keys.put(IN + "group", "for-" + source);
        for (int i = 0; i < pairs.length; i += 2) {
            keys.put(IN + pairs[i], pairs[i + 1]);
        }
        return keys;
    }

    protected InboundNode node(String source, String... pairs) {
        return node(config(source, pairs));
    }

    protected InboundNode node(Map<String, String> keys) {
        return closeLater(new InboundNode(keys, database, heard::add));
    }

    /** Through our own adapter, one event of each key at a time, as the engine sends them. */
    protected void relay(Format format, List<EventEnvelope> events) {
        try (BrokerDownstream relay =
                provider().adapter(TestSettings.of(broker.config(), format, TestSettings.LEASE))) {
            for (List<EventEnvelope> batch : Sql.chunks(events, KEYS)) {
                eventually(() -> assertThat(relay.send(batch))
                        .extracting(SendResult::status)
                        .containsOnly(SendResult.Status.ACCEPTED));
            }
        }
    }

    /** These steps of every key. */
    protected static List<EventEnvelope> steps(String source, int from, int to) {
        return IntStream.range(from * KEYS, to * KEYS)
                .mapToObj(n -> keyed(source, "k" + n % KEYS, n / KEYS))
                .toList();
    }

    private static EventEnvelope keyed(String source, String key, int step) {
        return EventEnvelope.builder()
                .eventId(key + ":" + step)
                .eventType("step")
                .destination(source)
                .payload("[" + step + "]")
                .partitionKey(key)
                .headers(Map.of("partition_key", key))
                .build();
    }

    protected void awaitInOrder(int steps) {
        eventually(() -> assertThat(heard.size()).isGreaterThanOrEqualTo(steps * KEYS));
        for (int n = 0; n < KEYS; n++) {
            String key = "k" + n;
            assertThat(heardIds().stream().filter(id -> id.startsWith(key + ":")))
                    .containsExactlyElementsOf(IntStream.range(0, steps)
                            .mapToObj(step -> key + ":" + step)
                            .toList());
        }
    }

    protected static InboundStatus awaitState(InboundNode node, State state) {
        return waiting().until(node::status, status -> status.state() == state);
    }

    protected static void eventually(ThrowingRunnable assertion) {
        waiting().untilAsserted(assertion);
    }

    private static ConditionFactory waiting() {
        return await().atMost(Duration.ofSeconds(45))
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .dontCatchUncaughtExceptions();
    }

    protected List<String> heardIds() {
        return heard.stream().map(EventEnvelope::eventId).toList();
    }

    protected List<String> failed(String column) throws SQLException {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(
                        "SELECT " + column + " FROM firefly_eda_outbox WHERE status = 'FAILED' ORDER BY id")) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    protected <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    /** A message of another application's. The key is a record key, a message group or our header. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Raw(String key, Map<String, String> headers, byte[] body) {}
}
