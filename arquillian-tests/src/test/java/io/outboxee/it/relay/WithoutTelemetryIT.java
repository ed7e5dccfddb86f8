package io.outboxee.it.relay;

import static io.outboxee.it.relay.OrdersApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.TestServer;
import io.outboxee.it.harness.TestServer.Deployed;
import io.outboxee.servers.Launch;
import io.outboxee.servers.Product;
import io.outboxee.servers.Server;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WithoutTelemetryIT {

    private static final String BACK_TO_STOCK = """
            /subsystem=microprofile-telemetry:remove
            /subsystem=opentelemetry:remove
            /subsystem=microprofile-health-smallrye:remove
            /extension=org.wildfly.extension.microprofile.telemetry:remove
            /extension=org.wildfly.extension.opentelemetry:remove
            /extension=org.wildfly.extension.microprofile.health-smallrye:remove
            """;

    @Test
    void whileItIsOffNoContextIsStored() throws SQLException {
        TestServer.get().reset();
        try (Deployed deployed = TestServer.get()
                .deploy(OrdersApp.application("untraced", Map.of()).war())) {
            OrdersApp.at("untraced").place("batch=a&count=1&destination=orders");

            assertThat(OrdersApp.rows("headers", "event_id = 'a-0'")).containsExactly("{\"x-correlation-id\":\"a\"}");
        }
    }

    @Test
    @Needs(server = Product.WILDFLY)
    void onAServerThatLacksItAllElseWorks() {
        try (Server stock =
                new Launch(Product.WILDFLY, "stock").commands(BACK_TO_STOCK).start()) {
            stock.deploy(TestServer.export(OrdersApp.application("stock", Map.of(OrdersApp.DOWNSTREAM, "webhook"))
                    .config("firefly.eda.database.connection", "java:comp/DefaultDataSource")
                    .with(DownstreamChoiceIT.Webhook.class)
                    .telemetry()
                    .war()));
            OrdersApp app = new OrdersApp(path -> stock.uri("/stock" + path));

            app.place("batch=a&count=1&destination=hooks");

            eventually(() ->
                    assertThat(app.journal()).containsExactlyInAnyOrder("heard a-0 for null", "posted a-0 to hooks"));
            assertThat(stock.log())
                    .contains("this server offers no MicroProfile Telemetry")
                    .doesNotContainPattern("(?i)(WARN|ERROR).*(telemetry|otel|broker)");
        }
    }
}
