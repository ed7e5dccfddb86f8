package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.OnOneServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

/** The application outlives its database, and health tells of it. */
class OutageIT extends Outside {

    @Test
    @Needs(Database.PROXIED_POSTGRESQL)
    void deploysWhilePostgresqlIsDownAndDeliversWhenItReturns() throws SQLException {
        Database database = Database.PROXIED_POSTGRESQL;
        try (var writer = server.deploy(node("writer")
                .on(database)
                .config("firefly.eda.database.consumer.enabled", "false")
                .war())) {
            publish("writer", "ping", "waiting");
            publish("writer", "ping", "delayed");
            eventually().untilAsserted(() -> assertThat(awaitHealth("UP")).containsEntry("pending", "2"));
        }
        sql(database, "UPDATE firefly_eda_outbox SET claimed_until = '2999-01-01' WHERE event_id = 'delayed'");
        assertThat(server.log()).doesNotContain("Heard");
        server.proxy().cut();

        try (var node = server.deploy(node("outage").on(database).war())) {
            assertThat(awaitHealth("DOWN")).containsOnlyKeys("broker", "error");
            server.proxy().restore();

            awaitLog("Heard waiting.");
            eventually()
                    .untilAsserted(() -> assertThat(awaitHealth("UP"))
                            .containsEntry("driver", "pgsql")
                            .containsEntry("claim-strategy", "skip-locked")
                            .containsEntry("pending", "1"));
            assertHealthTellsALockFromAnOutage(database);
        }
    }

    @Test
    void deploysWhileSqliteIsLockedAndDeliversWhenItIsFree() throws SQLException {
        try (Connection other = server.connect(Database.SQLITE);
                Statement lock = other.createStatement()) {
            lock.execute("BEGIN EXCLUSIVE");
            try (var node = server.deploy(node("locked").on(Database.SQLITE).war())) {
                assertThat(awaitHealth("DOWN")).containsOnlyKeys("broker", "error");
                lock.execute("ROLLBACK");

                assertThat(awaitHealth("UP")).containsEntry("pending", "0");
                publish("locked", "ping", "freed");
                awaitLog("Heard freed.");
            }
        }
    }

    @Test
    @Needs(Database.PROXIED_POSTGRESQL)
    @OnOneServer
    void troubleOnAnExtraConnectionIsReportedAndLeavesHealthUp() {
        server.proxy().cut();
        try (var node = server.deploy(node("extra")
                .on(Database.SQLITE)
                .config("firefly.eda.database.extra-connections", Database.PROXIED_POSTGRESQL.jndiName())
                .war())) {
            assertThat(awaitHealth("UP")).containsKeys("pending", "jdbc/proxied_postgresql.error");
        }
    }

    private void assertHealthTellsALockFromAnOutage(Database database) throws SQLException {
        try (Connection other = server.connect(database);
                Statement lock = other.createStatement()) {
            lock.execute("BEGIN; LOCK TABLE firefly_eda_outbox");
            eventually()
                    .untilAsserted(() -> assertThat(awaitHealth("UP").get("error"))
                            .isNotNull()
                            .contains("cannot be counted"));
        }
        server.proxy().cut();
        assertThat(awaitHealth("DOWN")).containsKey("error");
        server.proxy().restore();
        awaitHealth("UP");
    }
}
