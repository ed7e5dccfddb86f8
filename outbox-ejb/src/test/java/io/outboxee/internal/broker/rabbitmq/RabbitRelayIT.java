package io.outboxee.internal.broker.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.outboxee.EventEnvelope;
import io.outboxee.internal.broker.BrokerConnection;
import io.outboxee.internal.broker.BrokerDownstream;
import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.broker.RelayContract;
import io.outboxee.internal.broker.RelayNode;
import io.outboxee.internal.broker.RelayTable;
import io.outboxee.internal.broker.TestSettings;
import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.internal.row.NewRow;
import io.outboxee.spi.SendResult;
import io.outboxee.testing.TestServices;
import io.outboxee.testing.broker.RabbitBroker;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    @Test
    void aNackSpendsNoAttemptIsReportedAndHoldsUpNoOtherQueue() throws Exception {
        RelayTable table = closeLater(new RelayTable());
        String full =
                broker.create(broker.missingDestination(), Map.of("x-max-length", 5, "x-overflow", "reject-publish"));
        String other = broker.newDestination();
        table.write(IntStream.range(0, 40)
                .mapToObj(i -> i % 2 == 0 ? full : other)
                .map(queue -> new NewRow(
                        UUID.randomUUID().toString(), "order.placed", queue, "{}", Map.of(), queue, null, false))
                .toList());

        RelayNode node = closeLater(new RelayNode(table, adapter(), Clock.systemUTC()));
        await().until(() ->
                table.count("status = 'PUBLISHED'") == 25 && node.status().relayOutage() != null);
        int offered = node.offered.get();
        await().atMost(Duration.ofMinutes(1)).until(() -> node.offered.get() >= offered + RelayNode.MAX_ATTEMPTS);
        assertThat(table.count("status = 'PENDING' AND attempts = 0")).isEqualTo(15);
        assertThat(node.status().relayOutage()).contains(full, "basic.nack");

        assertThat(receiver(full).awaitEvents(20))
                .extracting(message -> message.eventId())
                .isEqualTo(table.select("event_id", "destination = '" + full + "' ORDER BY id"));
        await().atMost(Duration.ofMinutes(1)).until(() -> node.status().relayOutage() == null);
    }

    @Test
    void whileOneQueueOfARouteIsFullItsOthersGetOneRepeatABatch() throws IOException {
        String route = broker.newDestination();
        String full =
                broker.create(broker.missingDestination(), Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
        broker.channel().queueBind(full, broker.config().get("firefly.eda.rabbitmq.exchange"), route);
        BrokerDownstream adapter = adapter();
        List<EventEnvelope> batch = eventsTo(route, 10);

        for (int tries = 0; tries < 3; tries++) {
            assertThat(adapter.send(batch)).allMatch(result -> result.status() == SendResult.Status.DEFERRED);
        }
        broker.channel().queueDelete(full);
        assertAccepted(adapter.send(batch));

        assertThat(broker.channel().messageCount(route)).isEqualTo(10 + 1 + 1 + 10);
    }

    @ParameterizedTest(name = "looking needs the right to declare: {0}")
    @ValueSource(booleans = {false, true})
    void aUserWhoMayOnlyWriteRelays(boolean strict) throws Exception {
        ConnectionFactory factory = strict ? new AsIn426() : new ConnectionFactory();
        factory.setUri(TestServices.require("rabbitmq_writer"));
        factory.setAutomaticRecoveryEnabled(false);
        String exchange = broker.config().get("firefly.eda.rabbitmq.exchange");
        BrokerDownstream adapter = closeLater(new BrokerDownstream(TestSettings.of(Map.of())) {
            @Override
            protected BrokerConnection newConnection() {
                return new RabbitConnection(factory, exchange);
            }
        });
        String queue = broker.newDestination();

        List<SendResult> results = adapter.send(List.of(
                eventTo(queue).build(),
                eventTo(broker.newExchangeName() + "/orders").build()));

        assertThat(results.get(0)).isEqualTo(SendResult.accepted());
        assertThat(results.get(1).toString()).startsWith(strict ? "REJECTED: 404" : "REJECTED: 403");
        assertThat(receiver(queue).awaitEvents(1)).isNotEmpty();
    }

    /** Has any broker check a passive declaration as it checks a real one, which RabbitMQ 4.2.6 and 4.3.0 do. */
    private static final class AsIn426 extends ConnectionFactory {
        @Override
        public Connection newConnection(String name) throws IOException, TimeoutException {
            return strict(Connection.class, super.newConnection(name));
        }

        private static <T> T strict(Class<T> type, T real) {
            return type.cast(Proxy.newProxyInstance(
                    type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                        if (method.getName().equals("exchangeDeclarePassive")) {
                            return ((Channel) real).exchangeDeclare((String) arguments[0], "topic", true);
                        }
                        try {
                            Object result = method.invoke(real, arguments);
                            return result instanceof Channel channel ? strict(Channel.class, channel) : result;
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    }));
        }
    }
}
