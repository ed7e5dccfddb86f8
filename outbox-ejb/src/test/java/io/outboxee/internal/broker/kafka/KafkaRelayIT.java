package io.outboxee.internal.broker.kafka;

import static io.outboxee.spi.SendResult.Status.ACCEPTED;
import static io.outboxee.spi.SendResult.Status.REJECTED;
import static io.outboxee.spi.SendResult.Status.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cloudevents.CloudEvent;
import io.cloudevents.kafka.CloudEventDeserializer;
import io.outboxee.EventEnvelope;
import io.outboxee.internal.broker.BrokerDownstream;
import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.broker.RelayContract;
import io.outboxee.internal.broker.TestSettings;
import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.spi.SendResult;
import io.outboxee.testing.broker.KafkaBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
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

        assertThat(adapter.send(eventsTo(topic, 1)).get(0).status()).isIn(UNAVAILABLE, REJECTED);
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
}
