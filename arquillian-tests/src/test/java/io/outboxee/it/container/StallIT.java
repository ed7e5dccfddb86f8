package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.container.node.Trouble;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.OnOneServer;
import io.outboxee.it.harness.TestServer;
import io.outboxee.servers.Http;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Stalls as an operator meets them: in the readiness check and the server's log. */
@Needs({Database.PROXIED_POSTGRESQL, Database.POSTGRESQL})
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StallIT extends Outside {

    private static final Database DATABASE = Database.PROXIED_POSTGRESQL;
    private static final String APPLICATION = "stalls";
    private static final String STALLED = "is stalled";
    private static final String RECOVERED = "is moving again";

    private final String role = "outbox_" + UUID.randomUUID().toString().substring(0, 8);
    private TestServer.Deployed deployed = () -> {};
    private int logStart;

    // The pool's own user may be a superuser, who needs no grants.
    @BeforeAll
    void deployUnderAnOrdinaryRole() throws SQLException {
        server.reset();
        sql(
                DATABASE,
                "CREATE ROLE %1$s; GRANT %1$s TO CURRENT_USER; GRANT ALL ON SCHEMA public TO %1$s".formatted(role));
        connectAs(role);
        deployed = server.deploy(troubled(APPLICATION, DATABASE)
                .config("firefly.eda.database.lease-seconds", "4")
                .config("firefly.eda.database.stall-after-seconds", "2")
                .config("firefly.eda.database.relay.downstream-provider", "hanging")
                .config("firefly.eda.database.relay.events", "relayed")
                .war());
    }

    @AfterAll
    void undeploy() throws SQLException {
        try {
            deployed.close();
        } finally {
            connectAs("DEFAULT");
            sql(DATABASE, "DROP OWNED BY %1$s; DROP ROLE %1$s".formatted(role));
        }
    }

    /** The deployment and its tables stay. */
    @Override
    @BeforeEach
    void cleanSlate() {
        eventually().until(() -> !awaitHealth("UP").containsKey("stalled"));
        trouble(APPLICATION, "hold");
        logStart = server.log().length();
    }

    @AfterEach
    void letGo() {
        trouble(APPLICATION, "release");
    }

    // Only a poll finds the row, and only renewals keep it for nine seconds.
    @Test
    void threeListenersEachHaveAFullLeaseEvenWhileTheApplicationBlocksTheScheduler() throws SQLException {
        trouble(APPLICATION, "block-scheduler");
        insert(DATABASE, "long", 1);

        awaitRows(DATABASE, "long", "1 PUBLISHED 0");
        assertThat(log())
                .containsOnlyOnce("Called first.")
                .containsOnlyOnce("Called second.")
                .containsOnlyOnce("Called third.")
                .doesNotContain(STALLED, "The scheduler is free.");

        trouble(APPLICATION, "release");
        awaitLog("The scheduler is free.");
    }

    @Test
    @OnOneServer
    void aDownstreamThatHangsIsAnOutageAndHoldsUpNoListener() throws SQLException {
        insert(DATABASE, "relayed", 5000);
        publish(APPLICATION, "ping", "past-the-relay");

        awaitLog("Heard past-the-relay.");
        Map<String, String> health = awaitStall();
        assertThat(health.get("relay-outage")).startsWith("a send ");
        assertThat(health.get("stalled")).contains("broker is unavailable");
        assertThat(log()).containsOnlyOnce("events wait for it and spend no attempts: a send has not returned");

        trouble(APPLICATION, "release");
        awaitRows(DATABASE, "relayed", "5000 PUBLISHED 0");
        assertOneWarningAndOneRecovery("broker is unavailable");
    }

    @Test
    @OnOneServer
    void callsThatHangOnEveryWorkerAreAStall() throws SQLException {
        insert(DATABASE, "hang", 4);

        assertThat(awaitStall().get("stalled"))
                .matches("Subscription \\W+default\\W+ Since 2.*")
                .contains("every worker is in a call", "hanging");

        trouble(APPLICATION, "release");
        awaitRows(DATABASE, "hang", "4 PUBLISHED 0");
        assertOneWarningAndOneRecovery("\"hanging\"");
    }

    @Test
    void withATimeOutCallsThatHangSpendAnAttemptAndFreeTheirWorkers() throws SQLException {
        Database database = Database.POSTGRESQL;
        try (var node = server.deploy(troubled("impatient", database)
                .config("firefly.eda.database.timeout-ms", "1000")
                .config("firefly.eda.database.max-attempts", "1")
                .war())) {
            try {
                insert(database, "hang", 4);
                awaitRows(database, "hang", "4 FAILED 1");
                assertThat(sql(database, "SELECT error_message FROM firefly_eda_outbox"))
                        .containsOnly("hanging: timed out after 1000 ms");

                insert(database, "deaf", 4);
                awaitRows(database, "deaf", "4 PENDING 1");
                publish("impatient", "ping", "on-a-new-worker");
                awaitLog("Heard on-a-new-worker.");
            } finally {
                trouble("impatient", "release");
            }
            awaitRows(database, "deaf", "4 FAILED 1");
        }
    }

    @Test
    @OnOneServer
    void aMissingGrantOnTheInboxIsAStallWithTheDatabasesReason() throws SQLException {
        sql(DATABASE, "REVOKE ALL ON firefly_eda_inbox FROM " + role);
        publish(APPLICATION, "once", "granted-at-last");

        assertThat(awaitStall().get("stalled")).contains("once", "permission denied for table firefly_eda_inbox");

        sql(DATABASE, "GRANT ALL ON firefly_eda_inbox TO " + role);
        awaitRows(DATABASE, "once", "1 PUBLISHED 0");
        assertOneWarningAndOneRecovery("permission denied for table firefly_eda_inbox");
        assertThat(log()).containsOnlyOnce("Heard granted-at-last.").containsOnlyOnce("permission denied");
    }

    private static Application troubled(String name, Database database) {
        return node(name).with(Trouble.class).on(database);
    }

    // The setting holds for new connections, so the pool loses those that it has.
    private void connectAs(String name) throws SQLException {
        String database = sql(DATABASE, "SELECT current_database()").get(0);
        sql(DATABASE, "SET ROLE NONE; ALTER DATABASE " + database + " SET role = " + name);
        server.proxy().cut();
        server.proxy().restore();
    }

    private void trouble(String application, String action) {
        Http.Answer answer = Http.get(server.uri("/" + application + "/trouble/" + action));
        assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    }

    private void insert(Database database, String type, int count) throws SQLException {
        sql(database, """
                INSERT INTO firefly_eda_outbox (destination, channel, event_type, payload, headers)
                SELECT 'd', 'c', '%s', '{}', '[]' FROM generate_series(1, %d)
                """.formatted(type, count));
    }

    /** Waits until a type's rows, or their copies, are all alike: their number, status and attempts. */
    private void awaitRows(Database database, String type, String expected) {
        String query = """
                SELECT concat_ws(' ', COUNT(*), status, attempts)
                FROM (SELECT event_type, status, attempts FROM firefly_eda_deliveries UNION ALL
                      SELECT event_type, status, attempts FROM firefly_eda_outbox o
                      WHERE NOT EXISTS (SELECT 1 FROM firefly_eda_deliveries d WHERE d.outbox_id = o.id)) e
                WHERE event_type = '%s' GROUP BY status, attempts
                """.formatted(type);
        eventually().untilAsserted(() -> assertThat(sql(database, query)).isEqualTo(List.of(expected)));
    }

    private Map<String, String> awaitStall() {
        return eventually().until(() -> awaitHealth("UP"), health -> health.containsKey("stalled"));
    }

    private void assertOneWarningAndOneRecovery(String reason) {
        eventually().until(() -> log().contains(RECOVERED) && !awaitHealth("UP").containsKey("stalled"));
        assertThat(log()).containsOnlyOnce(RECOVERED);
        assertThat(log().lines().filter(line -> line.contains(STALLED)))
                .singleElement()
                .asString()
                .contains(reason);
    }

    private String log() {
        return server.log().substring(logStart);
    }
}
