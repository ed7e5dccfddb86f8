package io.outboxee.it.relay;

import static io.outboxee.it.relay.OrdersApp.DOWNSTREAM;
import static io.outboxee.it.relay.OrdersApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.EventEnvelope;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.OnOneServer;
import io.outboxee.it.harness.TestServer;
import io.outboxee.it.harness.TestServer.Deployed;
import io.outboxee.it.relay.app.Journal;
import io.outboxee.spi.Downstream;
import io.outboxee.spi.SendResult;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** None of these archives holds a broker's client. */
class DownstreamChoiceIT {

    private final TestServer server = TestServer.get();

    @BeforeEach
    void reset() {
        server.reset();
    }

    @ParameterizedTest
    @ValueSource(strings = {"webhook", "io.outboxee.it.relay.DownstreamChoiceIT.Webhook"})
    void theApplicationsOwnBeanGetsTheEventsAndIsClosed(String name) {
        OrdersApp app = OrdersApp.at("own");
        try (Deployed deployed = server.deploy(naming(name).war())) {
            app.place("batch=a&count=1&destination=hooks");

            eventually(() ->
                    assertThat(app.journal()).containsExactlyInAnyOrder("heard a-0 for null", "posted a-0 to hooks"));
        }
        // Payara logs the last breaths of an earlier test's resource adapter, whose Netty also writes to stderr.
        assertThat(server.log().replaceAll("(?ms)^[^\\n]*_ThreadName=[^\\n]*activemq.*?^]]$", ""))
                .containsOnlyOnce("The webhook is closed")
                .doesNotContainPattern("WARN|SEVERE|ERROR|(NoClassDefFound|ClassNotFound)\\w*+(?!: io.netty)");
    }

    @ParameterizedTest
    @OnOneServer
    @CsvSource(delimiter = '|', textBlock = """
            database   | that is the outbox itself
            kafak      | Use one of [kafka, rabbitmq, jms, artemis]
            perRequest | @RequestScoped is not active in the relay
            """)
    void aNameThatIsNoDownstreamStopsTheDeployment(String name, String advice) {
        assertThat(server.refusal(naming(name).war())).contains(DOWNSTREAM, advice);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Kafka     | Add org.apache.kafka:kafka-clients
            rabbit-mq | Add com.rabbitmq:amqp-client
            artemis   | Add org.apache.artemis:artemis-jakarta-client
            """)
    void aDownstreamThatCannotWorkStopsTheDeployment(String name, String advice) {
        assertThat(server.refusal(naming(name).war())).contains(DOWNSTREAM, advice);
    }

    @Test
    void aMissingConnectionFactoryStopsTheDeployment() {
        String key = "firefly.eda.jms.connection-factory";

        assertThat(server.refusal(naming("jms").config(key, "jms/missing").war()))
                .contains(key, "\"jms/missing\", but no connection factory is bound");
    }

    private static Application naming(String downstream) {
        return OrdersApp.application("own", Map.of(DOWNSTREAM, downstream)).with(Webhook.class, PerRequest.class);
    }

    @Dependent
    @Named("webhook")
    public static class Webhook implements Downstream {

        @Inject
        Journal journal;

        @Override
        public List<SendResult> send(List<EventEnvelope> events) {
            events.forEach(event -> journal.note("posted " + event.eventId() + " to " + event.destination()));
            return events.stream().map(event -> SendResult.accepted()).toList();
        }

        @PreDestroy
        void close() {
            System.getLogger("test").log(System.Logger.Level.INFO, "The webhook is closed");
        }
    }

    @RequestScoped
    @Named("perRequest")
    public static class PerRequest implements Downstream {

        @Override
        public List<SendResult> send(List<EventEnvelope> events) {
            throw new IllegalStateException("The deployment should have been refused");
        }
    }
}
