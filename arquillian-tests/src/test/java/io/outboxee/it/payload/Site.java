package io.outboxee.it.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.TestServer;
import io.outboxee.it.payload.app.Events;
import io.outboxee.it.payload.app.Trigger;
import io.outboxee.servers.Http;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.core.ConditionFactory;

/** An application with the sample events, seen from outside: its log, its health and its table. */
final class Site {

    final TestServer server = TestServer.get();

    private final String name;

    Site(String name) {
        this.name = name;
        server.reset();
    }

    Application application() {
        return Application.named(name)
                .on(Database.POSTGRESQL)
                .config("firefly.eda.database.max-attempts", "1")
                .with(Events.class, Trigger.class);
    }

    /** Answers {@code stored}, or with the refusal. */
    String fire(String sample) {
        Http.Answer answer = Http.get(server.uri("/" + name + "/fire?" + sample));
        assertThat(answer.status()).as(answer.body()).isEqualTo(200);
        return answer.body();
    }

    void awaitHeard(String what) {
        eventually().until(() -> server.log().contains("Heard " + what + "."));
    }

    /** The log's findings for an event type, once there is one. */
    List<String> awaitFindings(String type) {
        return eventually().until(() -> findings(type), found -> !found.isEmpty());
    }

    private List<String> findings(String type) {
        return server.log()
                .lines()
                .filter(line -> line.contains("Event \"" + type + "\" does not arrive whole"))
                .toList();
    }

    List<String> lossyPayloads() {
        return List.of(server.readiness("outbox")
                .getJsonObject("data")
                .getString("lossy-payloads", "")
                .split(", "));
    }

    /** Inserts a row as LaraFly does, and gives its id. */
    String insert(String type, String payload) throws SQLException {
        return sql("""
                INSERT INTO firefly_eda_outbox (destination, channel, event_type, payload, headers)
                VALUES ('php', 'php', ?, ?::json, '{}') RETURNING id""", type, payload).get(0);
    }

    /** The status and the error of the row whose column has this value, or of its copy, once that is finished. */
    String awaitOutcome(String column, String value) {
        String query =
                "SELECT status || ' ' || coalesce(error_message, '') FROM (SELECT o.id, o.event_id, o.event_type,"
                        + " coalesce(d.status, o.status) AS status, coalesce(d.error_message, o.error_message) AS error_message"
                        + " FROM firefly_eda_outbox o LEFT JOIN firefly_eda_deliveries d ON d.outbox_id = o.id) e"
                        + " WHERE status <> 'PENDING' AND " + column + "::text = ?";
        return eventually()
                .until(() -> sql(query, value), rows -> !rows.isEmpty())
                .get(0);
    }

    List<String> sql(String sql, String... parameters) throws SQLException {
        try (Connection connection = server.connect(Database.POSTGRESQL);
                PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setString(i + 1, parameters[i]);
            }
            List<String> values = new ArrayList<>();
            ResultSet rows = statement.executeQuery();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    private static ConditionFactory eventually() {
        return await().pollInSameThread().atMost(Duration.ofSeconds(20));
    }
}
