package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.container.app.Sql;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.TestServer;
import io.outboxee.servers.Product;
import jakarta.json.JsonObject;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** Its extra connection is the server's built-in H2. */
@ArquillianTest
class SqliteIT extends TableContract {

    @Deployment
    static WebArchive deployment() {
        return application("sqlite", Database.SQLITE, "java:comp/DefaultDataSource")
                .war();
    }

    @Override
    void refuseUnstorableRows() {
        // SQLite adds a constraint only together with a column.
        if (Sql.main()
                .run("SELECT name FROM pragma_table_info('firefly_eda_outbox') WHERE name = 'room'")
                .isEmpty()) {
            Sql.main()
                    .run(
                            "ALTER TABLE firefly_eda_outbox ADD room INT CONSTRAINT no_room CHECK (event_id NOT LIKE '%unstorable')");
        }
    }

    @Test
    @RunAsClient
    void healthReportsEachConnection() {
        eventually().untilAsserted(() -> {
            JsonObject check = TestServer.get().readiness("outbox");
            assertThat(check.getString("status")).isEqualTo("UP");
            JsonObject data = check.getJsonObject("data");
            assertThat(data.getString("broker")).isEqualTo("database");
            assertThat(data.getString("driver")).isEqualTo("sqlite");
            assertThat(data.getString("claim-strategy")).isEqualTo("optimistic-lease");
            assertThat(data.getString("java:comp/DefaultDataSource.driver", ""))
                    .isEqualTo(Product.selected() == Product.LIBERTY ? "sqlite" : "h2");
            assertThat(data).containsKeys("pending", "failed", "oldest-pending-seconds");
        });
    }
}
