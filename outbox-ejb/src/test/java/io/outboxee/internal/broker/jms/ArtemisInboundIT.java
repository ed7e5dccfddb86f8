package io.outboxee.internal.broker.jms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.admin.InboundStatus.State;
import io.outboxee.internal.broker.Broker;
import io.outboxee.internal.broker.InboundContract;
import io.outboxee.internal.broker.InboundNode;
import io.outboxee.internal.row.RowJson;
import io.outboxee.testing.broker.ArtemisBroker;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The provider {@code jms} is the same code on a server's factory, which only the in-container tests have. */
class ArtemisInboundIT extends InboundContract<ArtemisBroker> {

    @Override
    protected ArtemisBroker startBroker() {
        return new ArtemisBroker();
    }

    @Override
    protected Broker provider() {
        return Broker.ARTEMIS;
    }

    @Override
    protected void send(String queue, List<Raw> messages) throws JMSException {
        try (Connection connection = broker.connect()) {
            Session session = connection.createSession();
            MessageProducer producer = session.createProducer(session.createQueue(queue));
            for (Raw raw : messages) {
                BytesMessage message = session.createBytesMessage();
                message.writeBytes(raw.body());
                for (Map.Entry<String, String> header : raw.headers().entrySet()) {
                    message.setStringProperty(header.getKey(), header.getValue());
                }
                if (raw.key() != null) {
                    message.setStringProperty("JMSXGroupID", raw.key());
                }
                producer.send(message);
            }
        }
    }

    @Test
    void aMapOrAStreamIsKeptAndAnObjectMessageStaysWithTheBroker() throws Exception {
        String queue = broker.newDestination();
        Session session = closeLater(broker.connect()).createSession();
        MessageProducer producer = session.createProducer(session.createQueue(queue));
        Message text = session.createTextMessage("{}");
        text.setJMSType("invoice.issued");
        text.setJMSCorrelationID("c-1");
        MapMessage map = session.createMapMessage();
        map.setInt("n", 7);
        StreamMessage stream = session.createStreamMessage();
        stream.writeString("s");
        Message object = session.createObjectMessage("serialised");
        for (Message message : List.of(text, map, stream, object)) {
            producer.send(message);
        }

        try (InboundNode node = node("queue://" + queue, "format", "payload")) {
            assertThat(awaitState(node, State.STALLED).reason()).contains(object.getJMSMessageID(), "ObjectMessage");
            eventually(() -> assertThat(heard)
                    .extracting(EventEnvelope::eventId, EventEnvelope::eventType, EventEnvelope::headers)
                    .containsExactly(tuple(
                            text.getJMSMessageID(),
                            "invoice.issued",
                            Map.of("x-correlation-id", "c-1", "x-outbox-inbound", "in"))));
        }

        assertThat(failed("payload").stream()
                        .map(wrapper -> new String(
                                Base64.getDecoder()
                                        .decode(RowJson.scalars(wrapper).get("base64")),
                                UTF_8)))
                .containsExactly("{\"n\":\"7\"}", "{\"0\":\"s\"}");
        String selector = "JMSMessageID = '" + object.getJMSMessageID() + "'";
        assertThat(session.createConsumer(session.createQueue(queue), selector).receive(30_000))
                .isNotNull();
    }
}
