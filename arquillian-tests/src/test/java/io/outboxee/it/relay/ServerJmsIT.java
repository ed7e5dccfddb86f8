package io.outboxee.it.relay;

import static io.outboxee.it.relay.OrdersApp.eventually;
import static io.outboxee.it.relay.OrdersApp.numbered;
import static io.outboxee.it.relay.OrdersApp.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.TestServer;
import io.outboxee.it.harness.TestServer.Deployed;
import io.outboxee.servers.Product;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The downstream {@code jms} with no more config, on WildFly's own broker and its default, pooled factory. */
@Needs(value = Database.POSTGRESQL_XA, server = Product.WILDFLY)
class ServerJmsIT {

    private final TestServer server = TestServer.get();
    private final OrdersApp app = OrdersApp.at("jms");

    @Test
    void aMessageDrivenBeanActsOnceOnEachEventInOrder() {
        server.reset();
        try (Deployed deployed = server.deploy(OrdersApp.application("jms", Map.of(OrdersApp.DOWNSTREAM, "JMS"))
                .on(Database.POSTGRESQL_XA)
                .config("firefly.eda.database.relay.format", "payload")
                .config("firefly.eda.database.retry.backoff-ms", "0")
                .with(Billing.class)
                .war())) {
            app.place("batch=a&count=20&key=order-1&destination=billing");
            app.place("batch=a&count=21&key=order-1&destination=billing");
            app.place("batch=lost&count=1&destination=nowhere");

            eventually(() -> assertThat(app.journal())
                    .filteredOn(line -> line.startsWith("billed"))
                    .isEqualTo(numbered("billed a-%1$d {\"n\":%1$d}", 21)));
            eventually(() -> assertThat(rows(Database.POSTGRESQL_XA, "error_message", "status = 'FAILED'"))
                    .singleElement()
                    .asString()
                    .contains("nowhere"));
        }
    }
}
