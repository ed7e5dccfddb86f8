package io.outboxee.it.relay;

import static io.outboxee.it.relay.OrdersApp.eventually;
import static io.outboxee.it.relay.OrdersApp.numbered;
import static io.outboxee.it.relay.OrdersApp.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.TestServer;
import io.outboxee.it.harness.TestServer.Deployed;
import io.outboxee.it.relay.app.Orders;
import io.outboxee.servers.Build;
import io.outboxee.servers.Product;
import io.outboxee.testing.broker.ArtemisBroker;
import io.outboxee.testing.broker.KafkaBroker;
import io.outboxee.testing.broker.RabbitBroker;
import io.outboxee.testing.broker.Receiver;
import io.outboxee.testing.broker.Receiver.Received;
import io.outboxee.testing.broker.TestBroker;
import io.outboxee.testing.broker.TestBroker.Refusal;
import jakarta.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.ResourceAdapterArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each broker, from a deployment while it is down to the undeployment. */
class BrokerRelayIT {

    private static final String CLIENT_THREADS =
            "outbox-broker.*|kafka-.*|AMQP Connection.*|.*(?i:activemq-.*client|client-netty).*";
    private static Deployed bystander;

    private final TestServer server = TestServer.get();
    private final OrdersApp app = OrdersApp.at("relay");
    private List<String> threadsBefore;

    // It shows the server's threads once the application under test has gone.
    @BeforeAll
    static void deployBystander() {
        bystander = TestServer.get()
                .deploy(Application.named("bystander")
                        .inMemory()
                        .withPackageOf(Orders.class)
                        .war());
    }

    @AfterAll
    static void undeployBystander() {
        bystander.close();
    }

    @BeforeEach
    void reset() {
        server.reset();
        // Those of an earlier test take a few seconds to end.
        eventually(() -> assertThat(clientThreads()).noneMatch(name -> name.startsWith("outbox-")));
        threadsBefore = clientThreads();
    }

    private void assertNoThreadIsLeft() {
        eventually(() -> assertThat(clientThreads()).isSubsetOf(threadsBefore));
    }

    @Test
    void kafka() throws Exception {
        try (KafkaBroker broker = new KafkaBroker()) {
            relayTo(broker, war(broker.config()).addAsLibraries(OrdersApp.jars(OrdersApp.KAFKA_CLIENT)));
            assertNoThreadIsLeft();
            assertThat(server.log()).doesNotContain("kafka-secret");
        }
    }

    @Test
    @Needs(services = "rabbitmq")
    void rabbitmq() throws Exception {
        try (RabbitBroker broker = new RabbitBroker()) {
            relayTo(broker, war(broker.config()).addAsLibraries(OrdersApp.jars(OrdersApp.RABBITMQ_CLIENT)));
            assertNoThreadIsLeft();
        }
    }

    @Test
    void artemis() throws Exception {
        try (ArtemisBroker broker = new ArtemisBroker()) {
            relayTo(broker, war(broker.config()).addAsLibraries(OrdersApp.jars(OrdersApp.ARTEMIS_CLIENT)));
            assertNoThreadIsLeft();
            assertThat(server.log()).doesNotContain(ArtemisBroker.PASSWORD);
        }
    }

    @Test
    @Needs(server = {Product.PAYARA, Product.LIBERTY})
    void jmsThroughAResourceAdapter() throws Exception {
        try (ArtemisBroker broker = new ArtemisBroker();
                Deployed adapter = server.deploy(resourceAdapter(broker))) {
            WebArchive war = war(Map.of(
                            OrdersApp.DOWNSTREAM, "jms", "firefly.eda.jms.connection-factory", ArtemisPool.NAME))
                    .addClass(ArtemisPool.class);
            relayTo(broker, war, () -> assertPoolOutlivesARestart(broker));
        }
    }

    static ResourceAdapterArchive resourceAdapter(ArtemisBroker broker) throws IOException {
        String descriptor = Files.readString(Build.projectFile("arquillian-tests/src/test/resources/artemis-ra.xml"))
                .formatted(broker.port(), ArtemisBroker.USER, ArtemisBroker.PASSWORD);
        // Whenever Payara 7 closes any class loader, it takes the provider from a resource adapter's SLF4J, and the
        // adapter then fails at its next logger. An SLF4J that never had a provider is not affected.
        String client =
                Product.isPayara7() ? OrdersApp.ARTEMIS_CLIENT.replace("|slf4j-nop", "") : OrdersApp.ARTEMIS_CLIENT;
        return ShrinkWrap.create(ResourceAdapterArchive.class, "artemis.rar")
                .setResourceAdapterXML(new StringAsset(descriptor))
                .addAsLibraries(OrdersApp.jars(client + "|artemis-jakarta-(ra|service-extensions)"));
    }

    private static WebArchive war(Map<String, String> config) {
        return OrdersApp.application("relay", config)
                .config("firefly.eda.database.lease-seconds", "16")
                .config("firefly.eda.database.retry.backoff-ms", "0")
                .config("firefly.eda.database.relay.events", "order.placed")
                .war();
    }

    private void assertPoolOutlivesARestart(TestBroker broker) throws Exception {
        String destination = broker.newDestination();
        broker.stop();
        broker.start();
        app.place("batch=later&count=5&destination=" + destination);
        eventually(() -> assertThat(rows("id", "event_id LIKE 'later-%' AND status = 'PUBLISHED' AND attempts = 0"))
                .hasSize(5));
        try (Receiver receiver = broker.receiver(destination)) {
            assertThat(receiver.awaitEvents(5)).hasSize(5);
        }
    }

    private void relayTo(TestBroker broker, WebArchive war) throws Exception {
        relayTo(broker, war, () -> {});
    }

    private void relayTo(TestBroker broker, WebArchive war, Step lastStep) throws Exception {
        String destination = broker.newDestination();
        Refusal refusal = broker.refusals().get(0);
        broker.stop();
        try (Deployed deployed = server.deploy(war)) {
            app.place("batch=loose&count=50&destination=" + destination);
            app.place("batch=keyed&count=20&key=order-1&destination=" + destination);
            app.place("batch=private&count=1&type=order.noted&destination=" + destination);
            assertWritesAndListenersGoOn();

            broker.start();
            try (Receiver receiver = broker.receiver(destination)) {
                assertArrival(broker, receiver.awaitEvents(70));
            }
            eventually(() -> assertThat(rows("id", "status = 'PUBLISHED' AND attempts = 0"))
                    .hasSize(71));
            assertThat(app.journal()).hasSize(71).doesNotHaveDuplicates();

            app.place("batch=refused&count=1&destination=" + refusal.destination());
            eventually(() -> assertThat(rows("error_message", "status = 'FAILED'"))
                    .singleElement()
                    .asString()
                    .contains(refusal.reason()));
            eventually(() -> assertThat(health().getJsonObject("data")).doesNotContainKey("relay-outage"));
            assertThat(clientThreads()).hasSizeGreaterThan(threadsBefore.size());
            lastStep.run();
        }
    }

    private void assertWritesAndListenersGoOn() throws Exception {
        eventually(() -> assertThat(app.journal()).containsAll(numbered("heard loose-%d for null", 50)));
        eventually(() -> assertThat(health().getJsonObject("data")).containsKey("relay-outage"));
        assertThat(health().getString("status")).isEqualTo("UP");
        assertThat(rows("id", "attempts > 0 OR status = 'FAILED'")).isEmpty();
    }

    private static void assertArrival(TestBroker broker, List<Received> messages) {
        assertThat(messages)
                .extracting(Received::eventId)
                .containsAll(numbered("loose-%d", 50))
                .doesNotContain("private-0");
        assertThat(messages.stream().filter(message -> message.key() != null))
                .allSatisfy(message ->
                        assertThat(message.headers()).containsEntry(broker.headerName("x-correlation-id"), "keyed"))
                .extracting(Received::eventId)
                .containsSubsequence(numbered("keyed-%d", 20));
    }

    private interface Step {
        void run() throws Exception;
    }

    private JsonObject health() {
        return server.readiness("outbox");
    }

    private static List<String> clientThreads() {
        return OrdersApp.at("bystander").lines("/orders/threads").stream()
                .filter(name -> name.matches(CLIENT_THREADS))
                .toList();
    }
}
