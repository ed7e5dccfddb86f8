package io.outboxee.it.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.TestServer;
import io.outboxee.it.relay.app.Orders;
import io.outboxee.servers.Build;
import io.outboxee.servers.Http;
import java.io.File;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;

/** The application in the package {@code app}, seen from outside the server. */
public record OrdersApp(Function<String, URI> address) {

    static final String DOWNSTREAM = "firefly.eda.database.relay.downstream-provider";

    // Each client with the jars that Maven would bring along.
    public static final String KAFKA_CLIENT = "kafka-clients|slf4j-api|slf4j-nop";
    public static final String RABBITMQ_CLIENT = "amqp-client|netty|slf4j-api|slf4j-nop";
    public static final String ARTEMIS_CLIENT = Build.ARTEMIS_CLIENT;

    private static final String COLUMNS = "event_id, headers, status, attempts, error_message";

    /** Each event's copies or, if it has none, its outbox row. */
    private static final String EVENTS =
            "SELECT outbox_id AS id, " + COLUMNS + " FROM firefly_eda_deliveries UNION ALL SELECT id, " + COLUMNS
                    + " FROM firefly_eda_outbox o WHERE NOT EXISTS (SELECT 1 FROM firefly_eda_deliveries d WHERE d.outbox_id = o.id)";

    static OrdersApp at(String name) {
        return new OrdersApp(path -> TestServer.get().uri("/" + name + path));
    }

    static Application application(String name, Map<String, String> config) {
        Application application = Application.named(name).on(Database.SQLITE).withPackageOf(Orders.class);
        config.forEach(application::config);
        return application;
    }

    /** The jars on the class path whose names start with one of these. */
    public static File[] jars(String names) {
        return Build.jars(names).stream().map(Path::toFile).toArray(File[]::new);
    }

    void place(String query, String... headers) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(address.apply("/orders?" + query)).POST(HttpRequest.BodyPublishers.noBody());
        Http.Answer answer = Http.send(headers.length == 0 ? request : request.headers(headers));
        assertThat(answer.status()).as(answer.body()).isEqualTo(204);
    }

    List<String> journal() {
        return lines("/orders/journal");
    }

    List<String> lines(String path) {
        Http.Answer answer = Http.get(address.apply(path));
        assertThat(answer.status()).as(answer.body()).isEqualTo(200);
        return answer.body().lines().toList();
    }

    /** One line for each event of a batch; the pattern takes its number. */
    static List<String> numbered(String pattern, int count) {
        return IntStream.range(0, count).mapToObj(pattern::formatted).toList();
    }

    static List<String> rows(String column, String condition) throws SQLException {
        return rows(Database.SQLITE, column, condition);
    }

    static List<String> rows(Database database, String column, String condition) throws SQLException {
        try (Connection connection = TestServer.get().connect(database);
                Statement statement = connection.createStatement();
                ResultSet rows =
                        statement.executeQuery("SELECT " + column + " FROM (" + EVENTS + ") e WHERE " + condition)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(45)).dontCatchUncaughtExceptions().untilAsserted(assertion);
    }
}
