package io.outboxee.internal.broker.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cloudevents.CloudEvent;
import io.cloudevents.core.builder.CloudEventBuilder;
import io.cloudevents.jackson.JsonFormat;
import io.cloudevents.kafka.KafkaMessageFactory;
import io.outboxee.EventEnvelope;
import io.outboxee.internal.admin.InboundStatus;
import io.outboxee.internal.admin.InboundStatus.State;
import io.outboxee.internal.broker.Broker;
import io.outboxee.internal.broker.InboundContract;
import io.outboxee.internal.broker.InboundNode;
import io.outboxee.internal.broker.TestSettings;
import io.outboxee.internal.config.ConfigException;
import io.outboxee.internal.config.InboundConfig;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.internal.config.Settings;
import io.outboxee.testing.broker.KafkaBroker;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaInboundIT extends InboundContract<KafkaBroker> {

    @Override
    protected KafkaBroker startBroker() {
        return new KafkaBroker();
    }

    @Override
    protected Broker provider() {
        return Broker.KAFKA;
    }

    @Override
    protected void send(String topic, List<Raw> messages) {
        try (KafkaProducer<String, byte[]> producer = producer(broker.clientProperties())) {
            for (Raw message : messages) {
                ProducerRecord<String, byte[]> record = new ProducerRecord<>(topic, message.key(), message.body());
                message.headers().forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
                write(producer, record);
            }
        }
    }

    private static KafkaProducer<String, byte[]> producer(Map<String, Object> properties) {
        return new KafkaProducer<>(properties, new StringSerializer(), new ByteArraySerializer());
    }

    private static void write(KafkaProducer<String, byte[]> producer, ProducerRecord<String, byte[]> record) {
        assertThat(producer.send(record)).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void whatTheCloudEventsSdkWritesIsReadInBothModes() {
        String topic = broker.newDestination();
        try (KafkaProducer<String, byte[]> producer = producer(broker.clientProperties())) {
            write(producer, KafkaMessageFactory.createWriter(topic, "k").writeBinary(cloudEvent("/a")));
            write(
                    producer,
                    KafkaMessageFactory.createWriter(topic, "k").writeStructured(cloudEvent("/a"), new JsonFormat()));
            write(
                    producer,
                    KafkaMessageFactory.createWriter(topic, "k").writeStructured(cloudEvent("/b"), new JsonFormat()));
        }

        node(topic, "format", "cloudevents");

        eventually(() -> assertThat(heardIds()).containsExactly("/a 1", "/b 1"));
        assertThat(heard).allSatisfy(event -> {
            assertThat(List.of(event.eventType(), event.payload())).containsExactly("invoice.issued", "{\"n\":1}");
            assertThat(event.headers())
                    .containsOnlyKeys(
                            "ce_source", "ce_subject", "ce_tenant", "traceparent", "partition_key", "x-outbox-inbound")
                    .containsEntry("ce_tenant", "acme")
                    .containsEntry("partition_key", "k");
        });
    }

    private static CloudEvent cloudEvent(String source) {
        return CloudEventBuilder.v1()
                .withId("1")
                .withSource(URI.create(source))
                .withType("invoice.issued")
                .withSubject("2026/0417")
                .withExtension("tenant", "acme")
                .withExtension("traceparent", "00-7c1e5a90d3b24f68a1c04e9b52d7f831-3fa85c10e97b42d6-01")
                .withData("application/json", "{\"n\":1}".getBytes(UTF_8))
                .build();
    }

    @Test
    void aTombstoneIsSkippedAndARecordWithoutAnIdIsKnownByItsPlace() throws Exception {
        String topic = broker.newDestination();
        send(topic, List.of(new Raw("k", Map.of(), null), new Raw("k", Map.of(), "{}".getBytes(UTF_8))));
        try (InboundNode first = node(topic, "format", "payload", "event-type", "t")) {
            eventually(() -> assertThat(heardIds()).singleElement().asString().matches(topic + ":\\d:1:\\d{13}"));
        }

        InboundNode again = node(topic, "format", "payload", "event-type", "t", "group", "another");

        eventually(() -> assertThat(again.status())
                .extracting(InboundStatus::tombstones, InboundStatus::duplicates)
                .containsExactly(1L, 1L));
        assertThat(failed("id")).isEmpty();
    }

    @Test
    void offsetsThatRetentionRemovedBeforeTheyWereReadBecomeAFailedRow() throws Exception {
        String topic = broker.create(new NewTopic(broker.missingDestination(), 1, (short) 1));
        List<Raw> numbered = IntStream.range(0, 4)
                .mapToObj(n -> new Raw("k", Map.of(), ("[" + n + "]").getBytes(UTF_8)))
                .toList();
        send(topic, numbered.subList(0, 1));
        try (InboundNode first = node(topic, "format", "payload", "event-type", "t")) {
            eventually(() -> assertThat(heard).hasSize(1));
        }
        send(topic, numbered.subList(1, 4));
        try (Admin admin = Admin.create(broker.clientProperties())) {
            admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(3)))
                    .all()
                    .get();
        }

        node(topic, "format", "payload", "event-type", "t");

        eventually(() -> assertThat(heard).extracting(EventEnvelope::payload).containsExactly("[0]", "[3]"));
        eventually(() -> assertThat(failed("error_message"))
                .singleElement()
                .asString()
                .contains("offsets 1 to 2 of " + topic + "-0"));
    }

    @Test
    void latestSkipsOnlyWhatWasThereAtTheGroupsFirstStart() throws Exception {
        String topic = broker.create(new NewTopic(broker.missingDestination(), 1, (short) 1));
        Map<String, String> keys = config(topic, "format", "payload", "event-type", "t");
        keys.put("firefly.eda.kafka.consumer.auto.offset.reset", "latest");
        try (Admin admin = Admin.create(broker.clientProperties());
                KafkaProducer<String, byte[]> producer = producer(broker.clientProperties())) {
            write(producer, new ProducerRecord<>(topic, "[\"history\"]".getBytes(UTF_8)));
            try (InboundNode first = node(keys)) {
                eventually(() -> assertThat(admin.listConsumerGroupOffsets("for-" + topic)
                                .partitionsToOffsetAndMetadata()
                                .get()
                                .values())
                        .extracting(OffsetAndMetadata::offset)
                        .containsExactly(1L));
            }
            write(producer, new ProducerRecord<>(topic, "[\"during a restart\"]".getBytes(UTF_8)));
            admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                    .all()
                    .get();
            write(producer, new ProducerRecord<>(topic, 1, null, "[\"in a new partition\"]".getBytes(UTF_8)));
        }

        node(keys);

        eventually(() -> assertThat(heard)
                .extracting(EventEnvelope::payload)
                .containsExactlyInAnyOrder("[\"during a restart\"]", "[\"in a new partition\"]"));
    }

    @Test
    void latestSkipsNothingOfATopicThatIsCreatedAfterTheStart() {
        String topic = broker.missingDestination();
        Map<String, String> keys = config(topic, "format", "payload", "event-type", "t");
        keys.put("firefly.eda.kafka.consumer.auto.offset.reset", "latest");
        awaitDownForLackOf(topic, node(keys));

        broker.create(topic);
        try (KafkaProducer<String, byte[]> producer = producer(broker.clientProperties())) {
            write(producer, new ProducerRecord<>(topic, "[\"first\"]".getBytes(UTF_8)));
        }

        eventually(() -> assertThat(heard).extracting(EventEnvelope::payload).containsExactly("[\"first\"]"));
    }

    @Test
    void whatAProducerRolledBackIsNeverSeen() {
        String topic = broker.newDestination();
        Map<String, Object> transactional = new HashMap<>(broker.clientProperties());
        transactional.put("transactional.id", topic);
        try (KafkaProducer<String, byte[]> producer = producer(transactional)) {
            producer.initTransactions();
            producer.beginTransaction();
            write(producer, new ProducerRecord<>(topic, "k", "[\"aborted\"]".getBytes(UTF_8)));
            producer.abortTransaction();
        }
        send(topic, List.of(new Raw("k", Map.of(), "[\"sent\"]".getBytes(UTF_8))));

        node(topic, "format", "payload", "event-type", "t");

        eventually(() -> assertThat(heard).extracting(EventEnvelope::payload).containsExactly("[\"sent\"]"));
    }

    @Test
    void oneMissingTopicIsReportedAndTheOthersGoOnUnderTheNewGroupProtocol() {
        String topic = broker.newDestination();
        relay(Format.LARAFLY, steps(topic, 0, 2));
        Map<String, String> keys = config(" " + topic + " , misspelt,");
        keys.remove("firefly.eda.kafka.consumer.heartbeat.interval.ms");
        keys.put("firefly.eda.kafka.consumer.group.protocol", "consumer");

        InboundNode node = node(keys);

        awaitInOrder(2);
        awaitDownForLackOf("misspelt", node);
    }

    // A source is also down before it has connected, so the state alone could be seen too early.
    private static void awaitDownForLackOf(String topic, InboundNode node) {
        eventually(() -> assertThat(node.status())
                .extracting(status -> status.state(), status -> status.reason())
                .containsExactly(State.DOWN, "Kafka has no topic " + topic));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "inbound.in.group | ' ' | inbound.in.group is missing",
                "inbound.in.provider | kafak | provider is \"kafak\", but must be one of kafka, rabbitmq, jms, artemis",
                "kafka.consumer.enable.auto.commit | TRUE | enable.auto.commit is \"TRUE\", but must be false",
                "kafka.consumer.value.deserializer | x | value.deserializer cannot be set",
                "kafka.consumer.max.poll.records | many | under firefly.eda.kafka.consumer.*",
                "kafka.producer.sasl.jaas.config | secret | kafka.producer.sasl.jaas.config must look like",
                "kafka.brokers | no-port | firefly.eda.kafka.brokers must be a list"
            })
    void aBadSettingStopsTheDeployment(String key, String value, String message) {
        assertThatThrownBy(() -> InboundNode.source(TestSettings.with(config("t"), "firefly.eda." + key, value)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void onlyTheRelaysWayToTheClusterIsShared() {
        Map<String, String> keys = config("t", "group", "");
        keys.put("firefly.eda.kafka.producer.client.id", "relay");
        keys.put("firefly.eda.kafka.producer.ssl.truststore.type", "PEM");
        keys.put("firefly.eda.kafka.producer.myLogin.realm", "shop");
        Settings settings = TestSettings.config(keys, Map.of("FIREFLY_EDA_KAFKA_CONSUMER_GROUP_ID", "all"));
        InboundConfig config =
                InboundConfig.read(settings, OutboxConfig.read(settings)).get(0);

        assertThat(ConsumerProperties.from(config, settings))
                .containsAllEntriesOf(Map.of("ssl.truststore.type", "PEM", "myLogin.realm", "shop", "group.id", "all"))
                .doesNotContainKey("client.id");
    }
}
