package io.outboxee.internal.broker.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import io.outboxee.EventEnvelope;
import io.outboxee.internal.broker.BrokerDownstream;
import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.broker.RelayContract;
import io.outboxee.internal.broker.TestSettings;
import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.testing.broker.RabbitBroker;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RabbitRelayIT extends RelayContract<RabbitBroker> {

    @Override
    protected RabbitBroker startBroker() {
        return new RabbitBroker();
    }

    @Override
    protected BrokerDownstream newAdapter(BrokerSettings settings) {
        return new RabbitDownstream(settings);
    }

    @Override
    protected Map<String, String> configFor(int port) {
        return TestSettings.with(broker.config(), "firefly.eda.rabbitmq.port", Integer.toString(port));
    }

    @Test
    void aMessageIsPersistentJsonAndAUriAloneReachesTheBroker() throws IOException {
        String queue = broker.newDestination();
        EventEnvelope event =
                eventTo("/" + queue).header("x-correlation-id", "c-1").build();

        assertAccepted(adapter(Map.of("firefly.eda.rabbitmq.uri", broker.uri()), Format.LARAFLY, TestSettings.LEASE)
                .send(List.of(event)));

        AMQP.BasicProperties properties = broker.channel().basicGet(queue, true).getProps();
        assertThat(properties.getDeliveryMode()).isEqualTo(2);
        assertThat(properties.getContentType()).isEqualTo("application/json");
        assertThat(properties.getMessageId()).isEqualTo(event.eventId());
        assertThat(properties.getType()).isEqualTo("order.placed");
        assertThat(properties.getCorrelationId()).isEqualTo("c-1");
    }

    @Test
    void anExchangeOfAnotherTypeIsUsedAsItIs() throws IOException {
        String exchange = broker.declareExchange(broker.newExchangeName(), "direct", false);
        String queue = broker.newDestination();
        broker.channel().queueBind(queue, exchange, "eu/invoices");

        assertAccepted(adapter().send(eventsTo(exchange + "/eu/invoices", 1)));

        assertThat(receiver(queue).awaitEvents(1)).hasSize(1);
    }

    @Test
    void aMissingExchangeIsDeclaredAsADurableTopicAlsoAfterItWasDeleted() throws IOException {
        String exchange = broker.newExchangeName();
        Channel channel = broker.channel();
        BrokerDownstream adapter = adapter();
        adapter.send(eventsTo(exchange + "/invoice.issued", 1));
        channel.exchangeDelete(exchange);

        assertThat(adapter.send(eventsTo(exchange + "/invoice.issued", 2)))
                .allSatisfy(result -> assertThat(result.reason()).contains("NO_ROUTE"));

        channel.queueBind(broker.newDestination(), exchange, "invoice.*");
        channel.exchangeDeclare(exchange, "topic", true);
        assertAccepted(adapter.send(eventsTo(exchange + "/invoice.issued", 1)));
    }
}
