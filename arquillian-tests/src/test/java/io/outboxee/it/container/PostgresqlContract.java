package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.outboxee.it.container.app.Observers;
import io.outboxee.it.container.app.Sql;
import io.outboxee.it.container.app.Step;
import io.outboxee.it.container.app.Ticket;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import java.time.Instant;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** What takes more than one writer, and so cannot run on SQLite. */
@Needs(Database.POSTGRESQL)
abstract class PostgresqlContract extends TableContract {

    @Test
    void anInnerTransactionKeepsItsOwnEvents() {
        assertThatThrownBy(() -> container.run(() -> {
                    Sql.main().work(id);
                    events.fire(Step.of(id + "-outer-undone"));
                    container.runInNew(() -> events.fire(Step.of(id + "-inner-kept")));
                    throw new IllegalStateException("undo");
                }))
                .hasRootCauseMessage("undo");
        container.run(() -> {
            events.fire(Step.of(id + "-outer-kept"));
            catchThrowable(() -> container.runInNew(() -> {
                events.fire(Step.of(id + "-inner-undone"));
                throw new IllegalStateException("undo");
            }));
        });

        assertStored("-inner-kept", "-outer-kept");
    }

    /** WildFly tells the synchronizations of such a transaction that it has committed. */
    @Test
    void anAggregateHasItsEventsBackIfTheConnectionIsLostInTheCommit() {
        Ticket ticket = Ticket.open(id);
        assertThatThrownBy(() -> container.run(() -> {
            publisher.publishFrom(ticket);
            Sql.main().loseConnectionAtCommit();
        }));
        assertThat(Sql.main().outbox("event_id", id)).isEmpty();

        container.run(() -> publisher.publishFrom(ticket));

        assertStored("-1", "-2");
        assertThat(ticket.pullEvents()).isEmpty();
    }

    @Test
    void anObserverCannotAnnounceTheSuccessOfACommitThatLostItsConnection() {
        Runnable announce = () -> events.fire(Step.of(id));
        assertThatThrownBy(() -> container.run(() -> {
            events.fire(new Observers.AfterSuccess(announce));
            events.fire(new Observers.AfterCompletion(announce));
            Sql.main().loseConnectionAtCommit();
        }));

        assertNothingCommitted();
    }

    @Test
    void theEventAndTheBusinessRowShareOneDatabaseTransaction() throws Exception {
        for (Demarcation demarcation : demarcations()) {
            String own = id + UUID.randomUUID();
            demarcation.run(() -> {
                Sql.main().work(own);
                // Delayed, so that no claim rewrites the row.
                publisher.publish(
                        event("bare", "").withId(own).notBefore(Instant.now().plusSeconds(3600)));
            });

            assertThat(Sql.main().outbox("xmin", own))
                    .hasSize(1)
                    .isEqualTo(Sql.main().run("SELECT xmin FROM work WHERE id = ?", own));
        }
    }
}
