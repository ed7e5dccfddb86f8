package io.outboxee.it.shop;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.OnOneServer;
import io.outboxee.it.harness.TestServer;
import io.outboxee.it.harness.TestServer.Deployed;
import io.outboxee.it.relay.OrdersApp;
import io.outboxee.testing.broker.ArtemisBroker;
import io.outboxee.testing.broker.Receiver;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

@OnOneServer
class ShopRelayIT {

    @Test
    void withADownstreamOnlyTheIntegrationEventLeaves() throws Exception {
        TestServer.get().reset();
        try (ArtemisBroker broker = new ArtemisBroker();
                Deployed shop = TestServer.get().deploy(relayingTo(broker))) {
            broker.create("shop.orders");
            broker.create("cqrs.events");
            Shop.restock("tea", 10);

            String order = Shop.order(Shop.line("tea", 2));

            try (Receiver orders = broker.receiver("shop.orders");
                    Receiver others = broker.receiver("cqrs.events")) {
                assertThat(orders.awaitEvents(1)).singleElement().satisfies(message -> {
                    assertThat(message.headers()).containsEntry("event_type", "shop.order-ready-to-ship.v1");
                    assertThat(message.key()).isEqualTo(order);
                    assertThat(message.body()).contains("{\"quantity\":2,\"sku\":\"tea\"}");
                });
                assertThat(others.awaitEvents(0)).isEmpty();
            }
        }
    }

    private static WebArchive relayingTo(ArtemisBroker broker) {
        WebArchive war = Shop.war(Database.SQLITE).addAsLibraries(OrdersApp.jars(OrdersApp.ARTEMIS_CLIENT));
        String keys = broker.config().entrySet().stream().map(Object::toString).collect(joining("\n"));
        Shop.edit(war, Shop.CONFIG, text -> text + "\n" + keys);
        return war;
    }
}
