package io.outboxee.it.listener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.outboxee.EventPublisher;
import io.outboxee.OutgoingEvent;
import io.outboxee.it.container.app.Sql;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.listener.app.Work;
import jakarta.inject.Inject;
import jakarta.transaction.UserTransaction;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** The provider {@code memory} has only the server's word for the outcome of a commit, which WildFly gets wrong. */
@ArquillianTest
@Needs(Database.POSTGRESQL)
class MemoryTransactionsIT {

    private final String id = UUID.randomUUID().toString();

    @Inject
    EventPublisher publisher;

    @Inject
    UserTransaction transaction;

    @Deployment
    static WebArchive deployment() {
        return Application.named("memory-transactions")
                .on(Database.POSTGRESQL)
                .config("firefly.eda.provider", "memory")
                .config("firefly.eda.database.retry.backoff-ms", "0")
                .withPackageOf(Work.class)
                .with(Sql.class)
                .war();
    }

    @Test
    void aCommitThatLosesItsConnectionLeavesNeitherAnEventNorAnInboxEntry() throws Exception {
        Sql.main().run("CREATE TABLE IF NOT EXISTS work (id VARCHAR(190))");
        transaction.begin();
        publisher.publish(event("idempotent.returns", "-undone"));
        Sql.main().loseConnectionAtCommit();
        assertThatThrownBy(transaction::commit);

        // It has the same key, so the first event would be delivered before it.
        publisher.publishNow(event("idempotent.disconnected", "-kept"));

        await().pollInSameThread()
                .atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(Sql.main().workDone(id)).containsExactly(id + "-kept-2"));
    }

    private OutgoingEvent event(String type, String suffix) {
        return OutgoingEvent.of("work", type, Map.of("n", 1))
                .withId(id + suffix)
                .withPartitionKey(id);
    }
}
