package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.OnOneServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two deployments are two nodes. Their polls are so far apart that only NOTIFY can deliver in time. */
@Needs(Database.POSTGRESQL)
class WakeUpIT extends Outside {

    private static final String LISTENERS =
            "FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'";

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "POSTGRESQL_XA"})
    void aCommitOnOneNodeWakesAnotherAlsoAfterItsConnectionIsTerminated(Database database) throws SQLException {
        try (var writer = server.deploy(postgresNode("writer", database, false));
                var reader = server.deploy(postgresNode("reader", database, true))) {
            List<String> first = eventually().until(() -> listeners(database), pids -> pids.size() == 1);
            assertWoken("before");

            sql(database, "SELECT pg_terminate_backend(pid) " + LISTENERS);
            eventually().until(() -> listeners(database), pids -> pids.size() == 1 && !pids.equals(first));
            assertWoken("after");

            // LaraFly notifies from the transaction of its insert, with the row's id.
            sql(database, """
                    WITH stored AS (INSERT INTO firefly_eda_outbox (destination, channel, event_type, payload, headers)
                    VALUES ('d', 'c', 'ping', '{"eventId":"php","occurredAt":1}', '[]') RETURNING id)
                    SELECT pg_notify('Shop-"Events" ''x''', CAST(id AS text)) FROM stored
                    """);
            await().atMost(Duration.ofSeconds(10)).until(() -> server.log().contains("Heard php."));

            assertThat(awaitHealth("UP")).containsEntry("broker", "postgres");
            assertThat(server.log()).doesNotContain("LISTEN is not possible");
        }
    }

    @Test
    @Needs(Database.PROXIED_POSTGRESQL)
    void deliveryAndListeningResumeWhenEveryOpenConnectionGoesSilent() throws SQLException {
        Database database = Database.PROXIED_POSTGRESQL;
        try (var node = server.deploy(node("silent")
                .on(database)
                .config("firefly.eda.provider", "postgres")
                .config("firefly.eda.database.poll-interval-ms", "60000")
                .config("firefly.eda.database.statement-timeout-seconds", "3")
                .war())) {
            List<String> first = eventually().until(() -> listeners(database), pids -> pids.size() == 1);
            publish("silent", "ping", "before");
            eventually()
                    .until(() -> sql(database, "SELECT status FROM firefly_eda_outbox"), List.of("PUBLISHED")::equals);

            server.proxy().silence();
            try {
                assertHeardWhenNotified(database, "during");
                eventually().until(() -> listeners(database), pids -> !first.containsAll(pids));
                assertHeardWhenNotified(database, "after");
                assertThat(awaitHealth("UP")).containsEntry("failed", "0");
                assertThat(server.log()).doesNotContain("LISTEN is not possible");
            } finally {
                server.proxy().restore();
            }
        }
    }

    @Test
    @OnOneServer
    void whereListenIsNotPossibleItWarnsOnceAndPolls() throws SQLException {
        try (var node = server.deploy(node("deaf")
                .on(Database.SQLITE)
                .config("firefly.eda.provider", "postgres")
                .war())) {
            publish("deaf", "ping", "local");
            awaitLog("Heard local.");
            sql(Database.SQLITE, """
                    INSERT INTO firefly_eda_outbox (destination, channel, event_type, payload, headers)
                    VALUES ('d', 'c', 'ping', '{"eventId":"unannounced","occurredAt":1}', '[]')
                    """);

            awaitLog("Heard unannounced.");
            assertThat(server.log()).containsOnlyOnce("LISTEN is not possible");
        }
    }

    // Well within the poll interval and the driver's own time-out.
    private void assertHeardWhenNotified(Database database, String id) throws SQLException {
        sql(database, """
                INSERT INTO firefly_eda_outbox (destination, channel, event_type, payload, headers)
                VALUES ('d', 'c', 'ping', '{"eventId":"%s","occurredAt":1}', '[]'); NOTIFY firefly_eda_events
                """.formatted(id));
        await().atMost(Duration.ofSeconds(15)).until(() -> server.log().contains("Heard " + id + "."));
    }

    // Three times, as a node also claims once when it begins to listen.
    private void assertWoken(String name) {
        for (int i = 0; i < 3; i++) {
            String heard = "Heard " + name + i + ".";
            publish("writer", "ping", name + i);
            await().atMost(Duration.ofSeconds(10)).until(() -> server.log().contains(heard));
        }
    }

    private List<String> listeners(Database database) throws SQLException {
        return sql(database, "SELECT pid " + LISTENERS);
    }

    private static WebArchive postgresNode(String name, Database database, boolean consumes) {
        return node(name)
                .on(database)
                .config("firefly.eda.provider", "Postgres ")
                .config("firefly.eda.database.channel", "Shop-\"Events\" 'x'")
                .config("firefly.eda.database.poll-interval-ms", "60000")
                .config("firefly.eda.database.consumer.enabled", String.valueOf(consumes))
                .war();
    }
}
