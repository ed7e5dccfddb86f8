package io.outboxee.it.listener;

import static org.assertj.core.api.Assertions.assertThat;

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
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.awaitility.Awaitility;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A call that counts as failed commits nothing, and one that has committed is not repeated. */
@ArquillianTest
@Needs(Database.POSTGRESQL)
class ListenerTransactionsIT {

    private static final List<String> LISTENERS = List.of("session", "transactional", "stereotype", "idempotent");

    private final String id = UUID.randomUUID().toString();

    @Inject
    EventPublisher publisher;

    @Inject
    UserTransaction transaction;

    @Deployment
    static WebArchive deployment() {
        return Application.named("listener-transactions")
                .on(Database.POSTGRESQL)
                .config("firefly.eda.database.retry.backoff-ms", "0")
                .config("firefly.eda.database.timeout-ms", "3000")
                .withPackageOf(Work.class)
                .with(Sql.class)
                .war();
    }

    @BeforeEach
    void createTheBusinessTable() {
        Sql.main().run("CREATE TABLE IF NOT EXISTS work (id VARCHAR(190))");
    }

    @Test
    void whateverAListenerThrowsItsRowIsRolledBack() throws Exception {
        for (String ending : List.of("checked", "declined", "error")) {
            publishToEach(ending, "nothing");
        }

        awaitRows(3 * LISTENERS.size(), "FAILED 3");
        assertThat(Sql.main().workDone(id)).isEmpty();
    }

    @Test
    void theRollbackDoesNotHideWhatTheListenerThrew() throws Exception {
        publishToEach("permanent", "nothing");

        awaitRows(LISTENERS.size(), "FAILED 1");
        assertThat(Sql.main().outbox("error_message", id)).allMatch(error -> error.contains("No such customer"));
        assertThat(Sql.main().workDone(id)).isEmpty();
    }

    @Test
    void aCallThatReturnsAfterItsTimeOutCommitsNothing() throws Exception {
        publishToEach("slow", "nothing");

        awaitRows(LISTENERS.size(), "PUBLISHED 1");
        assertThat(Sql.main().workDone(id)).hasSameSizeAs(LISTENERS).allMatch(row -> row.endsWith("-2"));
    }

    @Test
    void aCallThatHasCommittedIsDeliveredEvenIfItThenThrowsOrTimesOut() throws Exception {
        publishToEach("returns", "throw");
        publishToEach("returns", "hang");

        awaitRows(2 * LISTENERS.size(), "PUBLISHED 0");
        assertThat(Sql.main().workDone(id)).hasSize(2 * LISTENERS.size()).allMatch(row -> row.endsWith("-1"));
    }

    /** WildFly tells the synchronizations of such a transaction that it has committed. */
    @Test
    void aCallThatLosesItsConnectionInTheCommitIsRepeated() throws Exception {
        publishToEach("disconnected", "nothing");

        awaitRows(LISTENERS.size(), "PUBLISHED 1");
        assertThat(Sql.main().workDone(id)).hasSameSizeAs(LISTENERS).allMatch(row -> row.endsWith("-2"));
    }

    @Test
    void anIdempotentListenerFailsIfTheDatabaseHasEndedItsTransactionUnnoticed() {
        publisher.publishNow(
                OutgoingEvent.of("work", "idempotent.swallowed", Map.of("n", 1)).withId(id));

        awaitRows(1, "FAILED 3");
        assertThat(Sql.main().outbox("error_message", id))
                .allMatch(error -> error.contains("has ended its transaction"));
    }

    private void publishToEach(String ending, String afterwards) throws Exception {
        transaction.begin();
        for (String listener : LISTENERS) {
            publisher.publish(OutgoingEvent.of("work", listener + "." + ending, Map.of("n", 1))
                    .withId(String.join("-", id, listener, ending, afterwards))
                    .withHeader("afterwards", afterwards));
        }
        transaction.commit();
    }

    private void awaitRows(int count, String statusAndAttempts) {
        Awaitility.await()
                .pollInSameThread()
                .atMost(Duration.ofSeconds(40))
                .untilAsserted(() -> assertThat(Sql.main().outbox("status || ' ' || attempts", id))
                        .hasSize(count)
                        .containsOnly(statusAndAttempts));
    }
}
