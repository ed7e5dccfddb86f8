package io.outboxee.it.relay;

import static io.outboxee.it.relay.OrdersApp.eventually;
import static io.outboxee.it.relay.OrdersApp.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.container.node.ThreadNames;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.TestServer;
import io.outboxee.it.harness.TestServer.Deployed;
import io.outboxee.servers.Http;
import io.outboxee.servers.Product;
import io.outboxee.testing.broker.ArtemisBroker;
import io.outboxee.testing.broker.KafkaBroker;
import io.outboxee.testing.broker.RabbitBroker;
import io.outboxee.testing.broker.TestBroker;
import jakarta.jms.Connection;
import jakarta.jms.Session;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/**
 * One application that receives from all four providers. It answers what comes from three of them through the server's
 * JMS pool, and receives those answers from there.
 */
@Needs(services = "rabbitmq")
class InboundIT {

    // WildFly's own Artemis client has global threads, which are the server's, and Liberty has an unnamed pool.
    private static final String THREADS =
            "outbox-.*|kafka-.*|AMQP Connection.*|(?!.*global).*(?i:activemq-.*client|client-netty).*"
                    + (Product.selected() == Product.LIBERTY ? "" : "|pool-\\d+-thread.*");

    /** The broker would create this queue for a consumer. */
    private static final String MISSPELT = "ondemand.answres";

    private static final String FACTORY = "firefly.eda.jms.connection-factory";

    private final TestServer server = TestServer.get();
    private final OrdersApp app = OrdersApp.at("inbound");
    private final boolean ownBroker = Product.selected() == Product.WILDFLY;

    @Test
    void itDeploysReceivesReportsAndLeavesNoThread() throws Exception {
        server.reset();
        try (Deployed probe = server.deploy(
                        ShrinkWrap.create(WebArchive.class, "threads.war").addClass(ThreadNames.class));
                KafkaBroker kafka = new KafkaBroker();
                RabbitBroker rabbit = new RabbitBroker();
                ArtemisBroker artemis = new ArtemisBroker()) {
            List<String> before = threads();
            String source = rabbit.newDestination();
            kafka.create(source);
            artemis.create(source);
            artemis.create(ServerQueue.NAME);
            send(source, kafka, rabbit, artemis);
            rabbit.stop();

            try (Deployed adapter = ownBroker ? () -> {} : server.deploy(BrokerRelayIT.resourceAdapter(artemis));
                    Deployed resource = server.deploy(alone(ownBroker ? ServerQueue.class : ArtemisPool.class))) {
                try (Deployed deployed = server.deploy(war(source, kafka, rabbit, artemis))) {
                    assertRabbitIsReportedDown();
                    rabbit.start();
                    assertAllIsReceived();
                    assertThat(threads()).anyMatch(name -> name.startsWith("kafka-coordinator-heartbeat"));
                    assertAnUnheardTypeIsReported(rabbit, source);
                    stallJms("late");
                }
                assertJmsHasKeptWhatWasNotStored("late", withJms(Map.of()));
            }

            eventually(() -> assertThat(threads()).isSubsetOf(before));
            assertThat(server.log()).doesNotContain("kafka-secret", ArtemisBroker.PASSWORD, "has yet to disconnect");
        }
    }

    /** Here the session's own transaction decides, and closing a pooled session does not end it. */
    @Test
    void aPoolOutsideJtaKeepsWhatWasNotStoredAndAcknowledgesTheRest() throws Exception {
        server.reset();
        try (ArtemisBroker artemis = new ArtemisBroker();
                Deployed adapter = ownBroker ? () -> {} : server.deploy(BrokerRelayIT.resourceAdapter(artemis));
                Deployed resource = server.deploy(alone(ownBroker ? ServerQueue.class : UnenlistedPool.class))) {
            artemis.create(ServerQueue.NAME);
            Application application =
                    withJms(Map.of()).config(FACTORY, ownBroker ? "java:/JmsLocal" : UnenlistedPool.NAME);
            application
                    .config("firefly.eda.inbound.typo.provider", "jms")
                    .config("firefly.eda.inbound.typo.source", MISSPELT);
            try (Deployed deployed = server.deploy(application.war())) {
                eventually(() -> assertThat(health("inbound.jms")).isEqualTo("receiving"));
                eventually(() -> assertThat(health("inbound.typo.reason")).contains("no queue", MISSPELT));
                assertThat(artemis.has(MISSPELT)).isFalse();
                stallJms("local");
            }
            assertJmsHasKeptWhatWasNotStored("local", application);

            // A message that is never acknowledged stays, until Artemis gives it up.
            assertThat(artemis.acknowledged(ServerQueue.NAME)).isEqualTo(ownBroker ? 0 : 3);
        }
    }

    @Test
    @Needs(server = Product.PAYARA)
    void aPoolThatEndsBeforeTheApplicationIsReported() throws Exception {
        server.reset();
        try (ArtemisBroker artemis = new ArtemisBroker();
                Deployed adapter = server.deploy(BrokerRelayIT.resourceAdapter(artemis))) {
            artemis.create(ServerQueue.NAME);
            try (Deployed deployed =
                    server.deploy(withJms(Map.of()).with(ArtemisPool.class).war())) {
                eventually(() -> assertThat(health("inbound.jms")).isEqualTo("receiving"));
                stallJms("held");
            }

            eventually(() -> assertThat(server.log()).contains("could not give back", "must outlive the application"));
        }
    }

    private void assertRabbitIsReportedDown() {
        eventually(() -> assertThat(server.log()).contains("The inbound source \"rabbitmq\" is down"));
        assertThat(health("inbound.rabbitmq")).isEqualTo("down");
        assertThat(health("inbound.rabbitmq.reason")).startsWith("since 20").contains("Exception");
        assertThat(server.readiness("outbox").getString("status")).isEqualTo("UP");
    }

    private void assertAnUnheardTypeIsReported(RabbitBroker rabbit, String source) throws IOException {
        String body = "{\"eventType\":\"Billing.InvoiceIssued\",\"payload\":[]}";
        rabbit.channel().basicPublish("", source, null, body.getBytes(UTF_8));

        eventually(() -> assertThat(health("unheard")).isEqualTo("1"));
        eventually(() -> assertThat(server.log()).containsOnlyOnce("wants the event type \"Billing.InvoiceIssued\""));
    }

    // Each answer is heard where it is published, and again where it is received.
    private void assertAllIsReceived() throws SQLException {
        eventually(() -> assertThat(app.journal())
                .containsExactlyInAnyOrderElementsOf(Stream.of("kafka", "rabbitmq", "artemis")
                        .flatMap(name -> Collections.nCopies(2, "heard " + name + "-paid for acme").stream())
                        .toList()));
        eventually(() -> assertThat(rows("status", "1 = 1")).hasSize(9).containsOnly("PUBLISHED"));
        for (String name : List.of("kafka", "rabbitmq", "artemis", "jms")) {
            eventually(() -> assertThat(health("inbound." + name)).isEqualTo("receiving"));
        }
    }

    /** Each test needs a batch of its own name, as WildFly's broker outlives it and drops a repeated event. */
    private void stallJms(String batch) throws SQLException {
        execute("CREATE TRIGGER refuse BEFORE INSERT ON firefly_eda_inbox BEGIN SELECT RAISE(ABORT, 'no room'); END");
        app.place("batch=" + batch + "&count=3&key=k&destination=" + ServerQueue.NAME);
        eventually(() -> assertThat(health("inbound.jms.reason")).contains("The database refused a row"));
        assertThat(health("inbound.jms")).isEqualTo("stalled");
        eventually(() -> assertThat(rows("id", "status = 'PENDING'")).isEmpty());
    }

    /** A server's pool would acknowledge each message as it hands it over, were it not for the JTA transaction. */
    private void assertJmsHasKeptWhatWasNotStored(String batch, Application application) throws SQLException {
        execute("DROP TRIGGER refuse");
        execute("DELETE FROM firefly_eda_inbox");
        try (Deployed again = server.deploy(application.war())) {
            eventually(() ->
                    assertThat(app.journal()).isEqualTo(OrdersApp.numbered("heard " + batch + "-%d for null", 3)));
        }
    }

    private void execute(String sql) throws SQLException {
        try (var connection = server.connect(Database.SQLITE);
                var statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private WebArchive war(String source, TestBroker... brokers) {
        Map<String, String> config = new HashMap<>();
        Stream.of(brokers).map(TestBroker::config).forEach(config::putAll);
        for (String name : List.of("kafka", "rabbitmq", "artemis")) {
            config.put("firefly.eda.inbound." + name + ".provider", name);
            config.put("firefly.eda.inbound." + name + ".source", source);
        }
        config.put("firefly.eda.inbound.kafka.group", "inbound");
        return withJms(config)
                .with(Forwarder.class)
                .war()
                .addAsLibraries(OrdersApp.jars(
                        String.join("|", OrdersApp.KAFKA_CLIENT, OrdersApp.RABBITMQ_CLIENT, OrdersApp.ARTEMIS_CLIENT)));
    }

    private Application withJms(Map<String, String> config) {
        Application application = OrdersApp.application("inbound", config)
                .config(OrdersApp.DOWNSTREAM, "jms")
                .config("firefly.eda.inbound.jms.provider", "jms")
                .config("firefly.eda.inbound.jms.source", ServerQueue.NAME);
        return ownBroker ? application : application.config(FACTORY, ArtemisPool.NAME);
    }

    /** It must outlive the application. */
    private static WebArchive alone(Class<?> resource) {
        return ShrinkWrap.create(WebArchive.class, "resource.war").addClass(resource);
    }

    private static void send(String source, KafkaBroker kafka, RabbitBroker rabbit, ArtemisBroker artemis)
            throws Exception {
        try (var producer =
                new KafkaProducer<>(kafka.clientProperties(), new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>(source, envelope("kafka"))).get();
        }
        rabbit.channel().basicPublish("", source, null, envelope("rabbitmq").getBytes(UTF_8));
        try (Connection connection = artemis.connect()) {
            Session session = connection.createSession();
            session.createProducer(session.createQueue(source)).send(session.createTextMessage(envelope("artemis")));
        }
    }

    private static String envelope(String id) {
        return """
                {"eventType":"invoice.issued","destination":"billing","payload":[],"eventId":"%s",
                 "headers":{"tenant":"acme","reply":"%s"}}""".formatted(id, ServerQueue.NAME);
    }

    /** Payara gives a number as text, and the other servers do not. */
    private String health(String key) {
        JsonValue value = server.readiness("outbox").getJsonObject("data").get(key);
        return value instanceof JsonString text ? text.getString() : Objects.toString(value, "");
    }

    private List<String> threads() {
        return Http.get(server.uri("/threads/names"))
                .body()
                .lines()
                .filter(name -> name.matches(THREADS))
                .toList();
    }
}
