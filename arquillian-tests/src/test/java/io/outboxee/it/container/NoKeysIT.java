package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.container.defaults.Signup;
import io.outboxee.it.container.defaults.Signups;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.OnOneServer;
import io.outboxee.it.harness.TestServer;
import io.outboxee.servers.Http;
import io.outboxee.servers.Launch;
import io.outboxee.servers.Pool;
import io.outboxee.servers.Product;
import io.outboxee.servers.Server;
import io.outboxee.testing.TestDatabase;
import io.outboxee.testing.TestDatabase.Scratch;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An application with one persistence unit and no key of the outbox, on a server of its own. */
@Needs(Database.POSTGRESQL)
@OnOneServer
class NoKeysIT {

    private static final int EVENTS = 40;

    @Test
    void eventsLieBesideTheBusinessDataAndOutliveAKill() throws SQLException {
        Path war = TestServer.export(Application.named("signups")
                .with(Signups.class)
                .withEntities(Signup.class)
                .entitiesOn(Database.POSTGRESQL)
                .war());
        try (Scratch database = TestDatabase.POSTGRESQL.create();
                Connection connection = database.connect();
                Statement sql = connection.createStatement()) {
            try (Server server =
                    launch(database).environment(Signups.HANG, "true").start()) {
                server.deploy(war);
                for (int i = 0; i < EVENTS; i++) {
                    assertThat(Http.get(server.uri("/signups/sign-up?id=user" + i))
                                    .status())
                            .isEqualTo(200);
                }
                server.kill();
                assertThat(server.log()).doesNotContain("Welcomed");
            }
            try (ResultSet pairs =
                    sql.executeQuery("SELECT COUNT(*) FROM signup s JOIN firefly_eda_outbox o ON o.event_id = s.id")) {
                pairs.next();
                assertThat(pairs.getInt(1)).isEqualTo(EVENTS);
            }
            // This stands in for the minutes until the dead node's leases run out.
            sql.execute("UPDATE firefly_eda_outbox SET claimed_until = '2000-01-01' WHERE claimed_by IS NOT NULL");

            try (Server server = launch(database).start()) {
                server.deploy(war);
                Outside.eventually()
                        .untilAsserted(() -> assertThat(server.log())
                                .contains(IntStream.range(0, EVENTS)
                                        .mapToObj(i -> "Welcomed user" + i + ".")
                                        .toList()));
            }
        }
    }

    private static Launch launch(Scratch database) {
        return new Launch(Product.selected(), "no-keys")
                .pool(new Pool("postgresql", database.url(), database.user(), database.password(), false));
    }
}
