package io.outboxee.it.shop;

import static org.awaitility.Awaitility.await;

import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.TestServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;

@ArquillianTest
@Needs(Database.POSTGRESQL)
class ShopOnPostgresqlIT extends ShopContract {

    ShopOnPostgresqlIT() {
        super(Database.POSTGRESQL);
    }

    @Deployment(testable = false)
    static WebArchive deployment() {
        return Shop.war(Database.POSTGRESQL);
    }

    /** Holds the stock until both deliveries wait: one for the stock, the other for the inbox entry of the first. */
    @Override
    void overlapReservations(String sku, String insert) throws SQLException {
        try (Connection holder = TestServer.get().connect(Database.POSTGRESQL);
                Statement statement = holder.createStatement()) {
            holder.setAutoCommit(false);
            statement.execute("SELECT 1 FROM shop_stock WHERE sku = '" + sku + "' FOR UPDATE");
            execute(insert);
            String waiting =
                    "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
            await().atMost(Shop.PATIENCE).until(() -> query(waiting).size() == 2);
            holder.rollback();
        }
    }
}
