package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.EventType;
import io.outboxee.it.container.node.EarlyWriter;
import io.outboxee.it.container.node.Node;
import io.outboxee.it.container.node.Writer;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.TestServer;
import io.outboxee.spi.ContextPropagator;
import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.junit.jupiter.api.Test;

/** An EJB jar fires; a WAR, where this test and its nested classes run, listens. */
@ArquillianTest
class EnterpriseArchiveIT {

    private static final List<String> HEARD = new CopyOnWriteArrayList<>();

    @Inject
    Writer inTheEjbJar;

    @Inject
    Event<FromTheWar> events;

    @Inject
    InTheWar inTheWar;

    @Deployment
    static EnterpriseArchive deployment() {
        return Application.named("modules")
                .config("firefly.eda.provider", "database")
                .with(Node.class, Writer.class, EarlyWriter.class)
                .ear();
    }

    @Test
    void anEventOfTheEjbJarReachesTheWarOnce() {
        inTheEjbJar.publish("across", "first");

        await().untilAsserted(() -> assertThat(HEARD)
                .containsExactlyInAnyOrder("early from the war: PENDING 1", "first from the war: PENDING 1"));
    }

    @Test
    void anEventFiredInTheWarIsStoredOnce() {
        events.fire(new FromTheWar());

        assertThat(inTheWar.query("COUNT(*)", "event_type", "FromTheWar")).isEqualTo("1");
    }

    @Test
    @RunAsClient
    void oneEngineServesAllModules() {
        assertThat(TestServer.get().log()).containsOnlyOnce("The outbox has started");
        assertThat(TestServer.get().readiness("outbox").getString("status")).isEqualTo("UP");
    }

    @EventType
    public record FromTheWar() {}

    @ApplicationScoped
    public static class InTheWar implements ContextPropagator {

        @Resource(lookup = "java:comp/DefaultDataSource")
        DataSource database;

        @Transactional
        @EventListener("across")
        public void hear(EventEnvelope event) {
            HEARD.add(event.eventId() + " from the " + event.headers().get("module") + ": "
                    + query("status", "event_id", event.eventId()) + " " + event.attempt());
        }

        public String query(String what, String column, String value) {
            try (Connection connection = database.getConnection();
                    PreparedStatement statement = connection.prepareStatement(
                            "SELECT " + what + " FROM firefly_eda_outbox WHERE " + column + " = ?")) {
                statement.setString(1, value);
                ResultSet row = statement.executeQuery();
                row.next();
                return row.getString(1);
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }

        @Override
        public Map<String, String> capture() {
            return Map.of("module", "war");
        }

        @Override
        public Scope restore(Map<String, String> headers) {
            return () -> {};
        }
    }
}
