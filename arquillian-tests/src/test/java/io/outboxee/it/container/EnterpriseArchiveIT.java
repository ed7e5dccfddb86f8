package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.outboxee.it.container.ear.Across;
import io.outboxee.it.container.ear.EjbModule;
import io.outboxee.it.container.ear.Fires;
import io.outboxee.it.container.ear.Shipment;
import io.outboxee.it.container.ear.Shipments;
import io.outboxee.it.container.ear.WebListener;
import io.outboxee.it.container.ear.WebPropagator;
import io.outboxee.it.container.node.Unscoped;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.TestServer;
import io.outboxee.servers.Http;
import io.outboxee.servers.Launch;
import io.outboxee.servers.Pool;
import io.outboxee.servers.Product;
import io.outboxee.servers.Server;
import java.nio.file.Path;
import java.util.List;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** An EJB jar fires and a WAR listens, with one engine between them. */
class EnterpriseArchiveIT {

    private static final String UNDISCOVERED = Unscoped.class.getName() + " cannot work: CDI has not discovered";

    private static Path ear(String name, Class<?>... more) {
        // No key is set, so the outbox must find the persistence unit in another module.
        EnterpriseArchive ear = Application.named(name)
                .with(Across.class, EjbModule.class, Shipments.class)
                .withEntities(Shipment.class)
                .with(more)
                .ear();
        ear.getAsType(WebArchive.class, name + ".war").addClasses(Fires.class, WebListener.class, WebPropagator.class);
        return TestServer.export(ear);
    }

    @Test
    void eachEventReachesTheWarOnce() {
        Launch launch = new Launch(Product.selected(), "ear").forEars();
        if (Product.selected() == Product.LIBERTY) {
            launch.pool(Pool.shop("jdbc:sqlite:ear.db", "", "")).commands(TestServer.libertyExtras());
        }

        try (Server server = launch.start()) {
            server.deploy(ear("modules"));
            assertThat(Http.get(server.uri("/modules/fire")).status()).isEqualTo(200);

            await().untilAsserted(
                            () -> assertThat(Http.get(server.readiness()).body().replaceAll("[\"\\s]", ""))
                                    .containsOnlyOnce("name:outbox")
                                    .contains("pending:0", "failed:0"));
            for (String id : List.of("early", "in-the-war", "in-the-ejb-jar")) {
                assertThat(server.log())
                        .containsOnlyOnce("The WAR heard " + id)
                        .contains(id + ": attempt 1, rows 1, in a transaction, headers {from=war}");
            }
            assertThat(server.log()).containsOnlyOnce("The outbox has started");
            assertThatThrownBy(() -> server.deploy(ear("refused", Unscoped.class)))
                    .hasMessageContaining(UNDISCOVERED);
        }
    }
}
