package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.outboxee.it.container.node.Node;
import io.outboxee.it.container.node.Writer;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.TestServer;
import io.outboxee.servers.Http;
import jakarta.json.JsonObject;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.BeforeEach;

/** For tests that deploy by hand, and watch the server and its database from outside. */
abstract class Outside {

    final TestServer server = TestServer.get();

    @BeforeEach
    void cleanSlate() {
        server.reset();
    }

    static Application node(String name) {
        return Application.named(name).with(Node.class, Writer.class);
    }

    void publish(String node, String type, String id) {
        Http.Answer answer = Http.get(server.uri("/" + node + "/publish?type=" + type + "&id=" + id));
        assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    }

    void awaitLog(String text) {
        eventually().until(() -> server.log().contains(text));
    }

    /** The data of the readiness check, once it has this status. Payara gives numbers as text. */
    Map<String, String> awaitHealth(String status) {
        JsonObject check = eventually()
                .until(
                        () -> server.readiness("outbox"),
                        found -> found.getString("status").equals(status));
        return check.getJsonObject("data").entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().toString().replaceAll("^\"|\"$", "")));
    }

    /** The first column of the result, if there is one. */
    List<String> sql(Database database, String sql) throws SQLException {
        try (Connection connection = server.connect(database);
                Statement statement = connection.createStatement()) {
            List<String> values = new ArrayList<>();
            if (statement.execute(sql)) {
                ResultSet rows = statement.getResultSet();
                while (rows.next()) {
                    values.add(rows.getString(1));
                }
            }
            return values;
        }
    }

    static ConditionFactory eventually() {
        return await().pollInSameThread().pollDelay(Duration.ZERO).atMost(Duration.ofSeconds(40));
    }
}
