package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.container.defaults.Auditor;
import io.outboxee.it.container.defaults.Cards;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.OnOneServer;
import io.outboxee.servers.Http;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A set-up that could lose, invent or disclose an event is refused, at deployment or as soon as it shows. */
class UnsafeSetUpIT extends Outside {

    private static final String NO_TRANSACTIONS = "does not join JTA transactions";

    @Test
    @OnOneServer
    void withoutAPersistenceUnitTheConnectionMustBeNamed() {
        assertThat(server.refusal(node("unnamed").war()))
                .contains("firefly.eda.database.connection is missing", "no JTA persistence unit");
    }

    @Test
    @Needs(Database.POSTGRESQL)
    void withUnitsOnSeveralDataSourcesTheConnectionMustBeNamed() {
        String units = """
                <persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
                  <persistence-unit name="a"><jta-data-source>jdbc/postgresql</jta-data-source></persistence-unit>
                  <persistence-unit name="b"><jta-data-source>jdbc/second_postgresql</jta-data-source></persistence-unit>
                </persistence>
                """;

        assertThat(server.refusal(node("several")
                        .withResource("META-INF/persistence.xml", units)
                        .war()))
                .contains("firefly.eda.database.connection is missing", "jdbc/postgresql, jdbc/second_postgresql");
    }

    @Test
    @Needs(Database.UNENLISTED_POSTGRESQL)
    void aPoolThatJoinsNoTransactionIsRefusedAtDeploymentOrOnceItAnswers() throws SQLException {
        Database database = Database.UNENLISTED_POSTGRESQL;
        assertThat(server.refusal(node("unenlisted")
                        .on(Database.POSTGRESQL)
                        .config("firefly.eda.database.extra-connections", database.jndiName())
                        .war()))
                .contains("\"jdbc/unenlisted_postgresql\" " + NO_TRANSACTIONS);
        assertThat(sql(database, "SELECT event_id FROM firefly_eda_inbox")).isEmpty();
        assertThat(sql(Database.POSTGRESQL, "SELECT event_id FROM firefly_eda_inbox"))
                .isEmpty();

        try (Connection other = server.connect(database);
                Statement lock = other.createStatement()) {
            lock.execute("BEGIN; LOCK TABLE firefly_eda_inbox");
            try (var node =
                    server.deploy(node("late").on(database).with(Cards.class).war())) {
                assertThat(pay("late")).contains("Nothing is written before");
                lock.execute("ROLLBACK");

                eventually()
                        .untilAsserted(() ->
                                assertThat(awaitHealth("DOWN").get("error")).contains(NO_TRANSACTIONS));
                assertThat(pay("late")).contains(NO_TRANSACTIONS);
            }
        }
        assertThat(sql(database, "SELECT id FROM firefly_eda_outbox")).isEmpty();
    }

    @Test
    @Needs(Database.POSTGRESQL)
    void aRefusedRowIsQuotedNowhereAndUnsafeTablesStopTheNextDeployment() throws SQLException {
        Database database = Database.POSTGRESQL;
        String constrain = "ALTER TABLE firefly_eda_outbox ADD CONSTRAINT ";
        try (var node =
                server.deploy(node("cards").on(database).with(Cards.class).war())) {
            sql(database, constrain + "no_cards CHECK (destination <> 'cards')");
            assertThat(pay("cards")).contains("no_cards").doesNotContain(Cards.SECRET);

            sql(database, "ALTER TABLE firefly_eda_outbox DROP CONSTRAINT no_cards");
            sql(database, constrain + "no_claims CHECK (claimed_by IS NULL)");
            assertThat(pay("cards")).isEmpty();
            eventually()
                    .untilAsserted(() ->
                            assertThat(server.readiness("outbox").toString()).contains("no_claims"));
            assertThat(server.readiness("outbox").toString()).doesNotContain(Cards.SECRET);
            assertThat(server.log()).contains("no_claims").doesNotContain(Cards.SECRET);
        }

        sql(database, "ALTER TABLE firefly_eda_inbox SET UNLOGGED; ALTER SEQUENCE firefly_eda_outbox_id_seq CACHE 20");
        assertThat(server.refusal(node("unsafe").on(database).war()))
                .contains("ALTER TABLE public.firefly_eda_inbox SET LOGGED", "firefly_eda_outbox_id_seq CACHE 1");
    }

    @Test
    void sqliteThatCouldReportACommitAsARollbackIsRefused() {
        assertThat(server.refusal(node("crowded").on(Database.CROWDED_SQLITE).war()))
                .contains(
                        "\"jdbc/crowded_sqlite\" is SQLite, its pool lends more than one connection",
                        "transactionMode to DEFERRED");
    }

    @Test
    @Needs(Database.POSTGRESQL)
    void aSecondApplicationOnTheTableNeedsADefaultSubscriptionOfItsOwn() {
        String key = "firefly.eda.database.default-subscription";
        Application audit = Application.named("audit").on(Database.POSTGRESQL).with(Auditor.class);
        try (var first = server.deploy(node("orders").on(Database.POSTGRESQL).war())) {
            List<String> before = ping("before");
            assertThat(server.refusal(audit.war()))
                    .contains("\"orders\" consumes this table", "\"audit\" would take its events", key);
            List<String> after = ping("after");
            awaitEach("Heard", before);
            awaitEach("Heard", after);
            assertThat(server.log()).doesNotContain("Audited");

            try (var second = server.deploy(audit.config(key, "audit").war())) {
                List<String> shared = ping("shared");
                awaitEach("Heard", shared);
                awaitEach("Audited", shared);
            }
        }
    }

    private List<String> ping(String batch) {
        List<String> ids =
                IntStream.range(0, 20).mapToObj(number -> batch + "-" + number).toList();
        ids.forEach(id -> publish("orders", "ping", id));
        return ids;
    }

    private void awaitEach(String verb, List<String> ids) {
        ids.forEach(id -> awaitLog(verb + " " + id + "."));
    }

    private String pay(String node) {
        return Http.get(server.uri("/" + node + "/pay")).body();
    }
}
