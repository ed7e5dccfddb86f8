package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.DomainEvent;
import io.outboxee.EventListener;
import io.outboxee.EventType;
import io.outboxee.it.container.app.Sql;
import io.outboxee.it.harness.Database;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Instant;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

@ArquillianTest
class PostgresqlIT extends PostgresqlContract {

    @Deployment
    static WebArchive deployment() {
        return application("postgresql", Database.POSTGRESQL, Database.SECOND_POSTGRESQL.jndiName())
                .with(OnTheSecond.class)
                .war();
    }

    @Test
    void anEventWhoseOwnCommitFailsIsNotSaidToBeUnstored() {
        Sql.main().run("""
                CREATE OR REPLACE FUNCTION fail_commit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE io_error; END';
                CREATE CONSTRAINT TRIGGER fail_commit AFTER INSERT ON firefly_eda_outbox INITIALLY DEFERRED
                    FOR EACH ROW WHEN (NEW.event_id = '%s') EXECUTE FUNCTION fail_commit()
                """.formatted(id));
        try {
            assertThatThrownBy(() -> publisher.publishNow(event("bare", "")))
                    .hasMessageContaining("may not have been stored");
        } finally {
            Sql.main().run("DROP TRIGGER fail_commit ON firefly_eda_outbox");
        }
    }

    @Test
    void annotationsNameTheConnectionOfAnEventAndOfAnInbox() {
        container.run(() -> events.fire(new Billed(id, Instant.now())));
        container.run(() -> events.fire(new Billed(id, Instant.now())));

        awaitDelivered(2);
        String entries = "SELECT subscriber FROM firefly_eda_inbox WHERE event_id = ?";
        assertThat(Sql.extra().outbox("event_type", id)).containsExactly("Billed", "Billed");
        assertThat(Sql.extra().workDone(id)).containsExactly(id);
        assertThat(Sql.extra().run(entries, id)).containsExactly("bill");
        assertThat(Sql.main().run(entries, id)).isEmpty();
    }

    @EventType(connection = "jdbc/second_postgresql")
    public record Billed(String eventId, Instant occurredAt) implements DomainEvent {}

    @ApplicationScoped
    public static class OnTheSecond {
        @EventListener(id = "bill", idempotent = true, connection = "jdbc/second_postgresql")
        void bill(Billed event) {
            Sql.extra().work(event.eventId());
        }
    }
}
