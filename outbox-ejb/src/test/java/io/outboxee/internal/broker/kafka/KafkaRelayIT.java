package io.outboxee.internal.broker.kafka;

import static io.outboxee.spi.SendResult.Status.ACCEPTED;
import static io.outboxee.spi.SendResult.Status.DEFERRED;
import static io.outboxee.spi.SendResult.Status.REJECTED;
import static io.outboxee.spi.SendResult.Status.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cloudevents.CloudEvent;
import io.cloudevents.kafka.CloudEventDeserializer;
import io.outboxee.EventEnvelope;
import io.outboxee.internal.broker.BrokerDownstream;
import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.broker.RelayContract;
import io.outboxee.internal.broker.RelayNode;
import io.outboxee.internal.broker.RelayTable;
import io.outboxee.internal.broker.TestSettings;
import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.internal.row.NewRow;
import io.outboxee.spi.SendResult;
import io.outboxee.testing.broker.KafkaBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

class KafkaRelayIT extends RelayContract<KafkaBroker> {

    @Override
    protected KafkaBroker startBroker() {
        return new KafkaBroker();
    }

    @Override
    protected BrokerDownstream newAdapter(BrokerSettings settings) {
        return new KafkaDownstream(settings);
    }

    @Override
    protected Map<String, String> configFor(int port) {
        return TestSettings.with(broker.config(), "firefly.eda.kafka.brokers", "127.0.0.1:" + port);
    }

    @Test
    void aRecordThatSpoilsItsRecordBatchIsRefusedAlone() {
        String topic = broker.create(
                broker.missingDestination(), Map.of("cleanup.policy", "compact", "max.message.bytes", "4000"));
        List<EventEnvelope> batch = new ArrayList<>();
        for (int key = 0; key < 30; key++) {
            batch.add(eventTo(topic).partitionKey("k" + key).build());
        }
        batch.add(10, eventTo(topic).build());
        batch.add(
                20,
                eventTo(topic)
                        .partitionKey("big")
                        .header("filler", "x".repeat(5000))
                        .build());

        List<SendResult> results = new ArrayList<>(adapter().send(batch));

        assertThat(results.remove(20).toString()).startsWith("REJECTED").contains("RecordTooLargeException");
        assertThat(results.remove(10).toString()).startsWith("REJECTED").contains("without key");
        assertAccepted(results);
        assertThat(receiver(topic).awaitEvents(30)).hasSize(30);
    }

    @Test
    void aPayloadPastTheProducersLimitNamesTheProperty() {
        String topic = broker.newDestination();
        String large = "[\"" + "x".repeat(2 << 20) + "\"]";

        List<SendResult> results = adapter()
                .send(List.of(
                        eventTo(topic).payload(large).build(), eventTo(topic).build()));

        assertThat(results).extracting(SendResult::status).containsExactly(REJECTED, ACCEPTED);
        assertThat(results.get(0).reason()).contains("max.request.size");
    }

    @Test
    void aTopicThatIsDeletedWhileInUseEndsAsARefusal() throws Exception {
        String topic = broker.newDestination();
        BrokerDownstream adapter = adapter(broker.config(), Format.LARAFLY, Duration.ofSeconds(12));
        assertAccepted(adapter.send(eventsTo(topic, 1)));
        try (Admin admin = Admin.create(broker.clientProperties())) {
            admin.deleteTopics(List.of(topic)).all().get();
            await().until(() -> !admin.listTopics().names().get().contains(topic));
        }

        assertThat(adapter.send(eventsTo(topic, 1)).get(0).status()).isIn(UNAVAILABLE, DEFERRED, REJECTED);
        assertThat(adapter.send(eventsTo(topic, 1)).get(0).status()).isEqualTo(REJECTED);
    }

    @Test
    void theSdksKafkaBindingReadsOurCloudEvents() {
        String topic = broker.newDestination();
        EventEnvelope event = eventTo(topic).build();
        assertAccepted(
                adapter(broker.config(), Format.CLOUDEVENTS, TestSettings.LEASE).send(List.of(event)));

        KafkaConsumer<String, CloudEvent> consumer = closeLater(
                new KafkaConsumer<>(broker.clientProperties(), new StringDeserializer(), new CloudEventDeserializer()));
        KafkaBroker.readFromStart(consumer, topic);

        assertThat(consumer.poll(Duration.ofSeconds(30)))
                .extracting(record -> record.value().getId())
                .containsExactly(event.eventId());
    }

    @Test
    void onlyOnRequestIsAnEventWithNoKeyKeyedAsLaraFlyDoesIt() {
        String topic = broker.newDestination();
        Map<String, String> asLaraFly = TestSettings.with(broker.config(), "firefly.eda.kafka.larafly-key", " True ");

        assertAccepted(adapter()
                .send(List.of(eventTo(topic)
                        .eventId("default")
                        .header("x-correlation-id", "c")
                        .build())));
        assertAccepted(adapter(asLaraFly, Format.LARAFLY, TestSettings.LEASE)
                .send(List.of(
                        eventTo(topic)
                                .eventId("keyed")
                                .partitionKey("k")
                                .header("x-correlation-id", "c")
                                .build(),
                        eventTo(topic)
                                .eventId("correlated")
                                .header("x-correlation-id", "c")
                                .build(),
                        eventTo(topic)
                                .eventId("empty")
                                .header("x-correlation-id", "")
                                .build(),
                        eventTo(topic).eventId("bare").build())));

        assertThat(receiver(topic).awaitEvents(5))
                .extracting(message -> message.eventId() + "=" + message.key())
                .containsExactlyInAnyOrder("default=null", "keyed=k", "correlated=c", "empty=", "bare=order.placed");
        assertThatThrownBy(() -> newAdapter(TestSettings.of(Map.of("firefly.eda.kafka.larafly-key", "type"))))
                .hasMessageContaining("firefly.eda.kafka.larafly-key");
    }

    @Test
    void partitionsThatAreDownHoldUpNoOthersAndTheirKeysKeepTheirOrder() throws Exception {
        RelayTable table = closeLater(new RelayTable());
        KafkaBroker second = closeLater(broker.join());
        String healthy = topicOn(List.of(1), List.of(1), List.of(1));
        String partly = topicOn(List.of(1), List.of(2), List.of(1));
        String outOfSync = topicOn(List.of(1, 2), List.of(1, 2), List.of(1, 2));
        BrokerDownstream adapter = adapter(broker.config(), Format.LARAFLY, Duration.ofMinutes(5));
        // The producer knows the leaders, and learns of their loss with records in hand.
        await().untilAsserted(() -> assertAccepted(adapter.send(List.of(
                eventTo(partly).eventId("before").build(),
                eventTo(outOfSync).eventId("before").build()))));
        second.stop();

        List<SendResult> first = adapter.send(List.of(
                eventTo(healthy).eventId("before").build(),
                eventTo(partly).partitionKey(keyFor(1)).build(),
                eventTo(outOfSync).build()));
        assertThat(first)
                .extracting(SendResult::status)
                .containsExactly(SendResult.Status.ACCEPTED, DEFERRED, DEFERRED);
        assertThat(first.toString()).contains("[ACCEPTED", "partition 1 has no leader", "min.insync.replicas");

        List<NewRow> rows = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            rows.add(row("stuck-" + i, partly, keyFor(1)));
            rows.add(row("stuck-too-" + i, outOfSync, null));
            rows.add(row("beside-" + i, partly, keyFor(2)));
            rows.add(row("free-" + i, partly, null));
            rows.add(row("other-" + i, healthy, "other"));
        }
        table.write(rows);
        RelayNode node = closeLater(new RelayNode(table, adapter, Clock.systemUTC()));
        await().atMost(Duration.ofMinutes(1)).until(() -> table.count("status = 'PUBLISHED'") == 120);
        assertThat(table.count("event_id LIKE 'stuck%' AND status = 'PENDING' AND attempts = 0"))
                .isEqualTo(80);
        assertThat(node.status().relayOutage()).startsWith("destination ").contains("partition");

        second.start();
        await().atMost(Duration.ofMinutes(1)).until(() -> table.count("status = 'PUBLISHED' AND attempts = 0") == 200);
        assertThat(receiver(partly).awaitEvents(121))
                .extracting(message -> message.eventId())
                .filteredOn(id -> id.startsWith("stuck"))
                .isEqualTo(IntStream.range(0, 40).mapToObj(i -> "stuck-" + i).toList());
        await().atMost(Duration.ofMinutes(1)).until(() -> node.status().relayOutage() == null);
    }

    @Test
    void theOldestClientSendsAndTellsARefusalFromAPartitionThatIsDown() throws Exception {
        String healthy = broker.newDestination();
        String down;
        try (KafkaBroker second = broker.join()) {
            down = topicOn(List.of(2), List.of(2), List.of(2));
            second.stop();
        }

        List<String> answers = OldestClient.send(broker.config(), List.of(healthy, broker.missingDestination(), down));

        assertThat(Files.readString(Path.of("../docs/relay.md"))).contains("from " + answers.get(0));
        assertThat(answers.get(1)).isEqualTo("ACCEPTED");
        assertThat(answers.get(2)).startsWith("REJECTED").contains("UnknownTopicOrPartitionException");
        assertThat(answers.get(3)).startsWith("DEFERRED").contains("has no leader");
        assertThat(receiver(healthy).awaitEvents(1)).hasSize(1);
    }

    private String topicOn(List<Integer> first, List<Integer> second, List<Integer> third) {
        return broker.create(new NewTopic(broker.missingDestination(), Map.of(0, first, 1, second, 2, third))
                .configs(Map.of("min.insync.replicas", Integer.toString(first.size()))));
    }

    // Where Kafka's own partitioner puts it.
    private static String keyFor(int partition) {
        return IntStream.range(0, 100)
                .mapToObj(i -> "key-" + i)
                .filter(key -> BuiltInPartitioner.partitionForKey(key.getBytes(UTF_8), 3) == partition)
                .findFirst()
                .orElseThrow();
    }

    private static NewRow row(String id, String topic, String key) {
        return new NewRow(id, "order.placed", topic, "{}", Map.of(), key, null, false);
    }
}
