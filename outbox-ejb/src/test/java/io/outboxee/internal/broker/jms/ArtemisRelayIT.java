package io.outboxee.internal.broker.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.broker.BrokerDownstream;
import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.broker.RelayContract;
import io.outboxee.internal.broker.TestSettings;
import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.spi.SendResult;
import io.outboxee.testing.broker.ArtemisBroker;
import io.outboxee.testing.broker.Receiver;
import io.outboxee.testing.broker.Receiver.Received;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ArtemisRelayIT extends RelayContract<ArtemisBroker> {

    @Override
    protected ArtemisBroker startBroker() {
        return new ArtemisBroker();
    }

    @Override
    protected BrokerDownstream newAdapter(BrokerSettings settings) {
        return new ArtemisDownstream(settings);
    }

    @Override
    protected Map<String, String> configFor(int port) {
        return TestSettings.with(broker.config(), "firefly.eda.artemis.url", "tcp://127.0.0.1:" + port);
    }

    @Override
    protected boolean dropsRepeats() {
        return true;
    }

    @Test
    void aTopicsSubscriberCanSelectByOurPropertyNames() throws JMSException {
        String topic = broker.newTopic();
        Session session = closeLater(broker.connect()).createSession();
        MessageConsumer subscriber = session.createConsumer(session.createTopic(topic), "x_correlation_id = 'c-2'");

        assertAccepted(adapter()
                .send(List.of(
                        eventTo("topic://" + topic)
                                .header("x-correlation-id", "c-1")
                                .build(),
                        eventTo("TOPIC://" + topic)
                                .header("x-correlation-id", "c-2")
                                .build())));

        Message message = subscriber.receive(30_000);
        assertThat(message.getJMSCorrelationID()).isEqualTo("c-2");
        assertThat(message.getJMSType()).isEqualTo("order.placed");
        assertThat(message.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
    }

    @Test
    void aRepeatIsAcceptedAndDroppedAndItsMatesArrive() {
        String queue = broker.newDestination();
        List<EventEnvelope> events = eventsTo("queue://" + queue, 3);
        BrokerDownstream adapter = adapter();
        assertAccepted(adapter.send(List.of(events.get(1))));

        assertAccepted(adapter.send(events));

        assertThat(receiver(queue).awaitEvents(3))
                .extracting(Received::eventId)
                .containsExactly(
                        events.get(1).eventId(),
                        events.get(0).eventId(),
                        events.get(2).eventId());
    }

    @Test
    void whatAFullQueueRefusedIsNotTakenForARepeat() {
        String queue = broker.smallQueue();
        Receiver receiver = receiver(queue);
        BrokerDownstream adapter = adapter();
        List<EventEnvelope> owed = eventsTo(queue, 20);
        int rounds = 0;

        while (!owed.isEmpty()) {
            List<SendResult> results = adapter.send(owed);
            assertThat(results).extracting(SendResult::status).doesNotContain(SendResult.Status.UNAVAILABLE);
            owed = IntStream.range(0, owed.size())
                    .filter(index -> results.get(index).status() == SendResult.Status.REJECTED)
                    .mapToObj(owed::get)
                    .toList();
            receiver.awaitEvents(20 - owed.size());
            rounds++;
        }

        assertThat(rounds).isGreaterThan(1);
        assertThat(receiver.awaitEvents(20)).hasSize(20);
    }

    @Test
    void aQueueThatWasDeletedSinceTheLastSendRefuses() {
        String queue = broker.newDestination();
        BrokerDownstream adapter = adapter();
        assertAccepted(adapter.send(eventsTo(queue, 2)));

        broker.delete(queue);

        assertThat(adapter.send(eventsTo(queue, 2)))
                .extracting(SendResult::status)
                .containsOnly(SendResult.Status.REJECTED);
    }

    @Test
    void aQueueThatBlocksItsProducersIsAnOutage() {
        String queue = broker.filledQueue("blocking");

        assertThat(adapter(broker.config(), Format.LARAFLY, Duration.ofSeconds(4))
                        .send(eventsTo(queue, 100)))
                .extracting(SendResult::status)
                .containsOnly(SendResult.Status.UNAVAILABLE);
    }

    @Test
    void theLargestPayloadArrivesWhole() {
        String queue = broker.newDestination();
        String payload = "[\"" + "x".repeat((4 << 20) - 4) + "\"]";
        EventEnvelope event =
                eventTo(queue).payload(payload).header("h", "€".repeat(40_000)).build();

        assertAccepted(
                adapter(broker.config(), Format.PAYLOAD, TestSettings.LEASE).send(List.of(event)));

        assertThat(receiver(queue).awaitEvents(1).get(0).body().equals(payload)).isTrue();
    }
}
