package io.outboxee.internal.platform.listener;

import io.outboxee.Inbox;
import io.outboxee.internal.row.ColumnText;
import io.outboxee.internal.store.StoreWriter;
import io.outboxee.internal.write.Transactions;
import io.outboxee.internal.write.WriteTarget;
import io.outboxee.internal.write.inbox.Sighting;
import io.outboxee.internal.write.inbox.Verdict;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Status;
import java.sql.SQLException;
import java.util.List;

/** The {@link Inbox} that applications get. */
@ApplicationScoped
public class JtaInbox implements Inbox {

    private WriteTarget outbox;

    /** Public for the test kit, which has no container. */
    @Inject
    public void connect(WriteTarget outbox) {
        this.outbox = outbox;
    }

    @Override
    public boolean firstTime(String subscriber, String eventId) {
        return on("").firstTime(subscriber, eventId);
    }

    @Override
    public Inbox on(String connection) {
        StoreWriter storage = outbox.storage(connection);
        return new Inbox() {
            @Override
            public boolean firstTime(String subscriber, String eventId) {
                return record(storage, subscriber, List.of(Sighting.ofId(eventId)))
                                .get(0)
                        == Verdict.NEW;
            }

            @Override
            public Inbox on(String other) {
                return JtaInbox.this.on(other);
            }
        };
    }

    /** Enters them all, and returns a verdict for each. */
    public List<Verdict> enter(String connection, String subscriber, List<Sighting> events) {
        return record(outbox.storage(connection), subscriber, events);
    }

    /**
     * Throws unless this transaction still has the entry that it made. A database may have ended the transaction over an error
     * that the listener caught: PostgreSQL does after any, and MySQL after a deadlock. The commit would report success.
     */
    void requireEntry(String connection, String subscriber, Sighting event) {
        StoreWriter storage = outbox.storage(connection);
        String reason =
                "The listener returned, but the database has ended its transaction, perhaps over an SQL error that"
                        + " the listener caught. Let that error through, or set a savepoint";
        try {
            if (!outbox.transactions()
                    .lender()
                    .inCallersTransaction(() -> storage.stillHasInInbox(subscriber, event))) {
                throw new IllegalStateException(reason);
            }
        } catch (SQLException failure) {
            throw new IllegalStateException(reason, failure);
        }
    }

    private List<Verdict> record(StoreWriter storage, String subscriber, List<Sighting> events) {
        ColumnText.identifier("subscriber", subscriber);
        events.forEach(event -> ColumnText.identifier("event id", event.eventId()));
        Transactions transactions = outbox.transactions();
        if (transactions.registry().getTransactionStatus() != Status.STATUS_ACTIVE) {
            throw new IllegalStateException(
                    "Inbox.firstTime needs a JTA transaction that can still commit: the one that does the work");
        }
        try {
            return transactions.lender().inCallersTransaction(() -> storage.enterInInbox(subscriber, events));
        } catch (SQLException failure) {
            transactions.registry().setRollbackOnly();
            throw new IllegalStateException("The inbox could not be written, so the transaction rolls back", failure);
        }
    }
}
