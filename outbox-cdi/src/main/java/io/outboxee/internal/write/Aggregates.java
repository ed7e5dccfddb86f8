package io.outboxee.internal.write;

import io.outboxee.DomainEvent;
import io.outboxee.internal.consume.listener.CarriedContext;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.transaction.Status;
import java.util.List;
import java.util.concurrent.Executors;

/** Enrols aggregates in the calling thread's transaction. It only takes notes: the commit publishes their events. */
@ApplicationScoped
public class Aggregates implements RecordedEvents.Watcher {

    @Inject
    WriteTarget outbox;

    @Inject
    EventWriter writer;

    @Inject
    CarriedContext context;

    @Inject
    Event<DomainEvent> events;

    @Override
    public void recorded(RecordedEvents aggregate, RecordedEvent event) {
        enrol(aggregate, List.of(event));
    }

    @Override
    public boolean pulled(List<RecordedEvent> pulled) {
        int status = outbox.transactionStatus();
        if (status == Status.STATUS_ACTIVE) {
            enrolled().pulled(pulled);
        }
        // A transaction that can only roll back leaves the events where they are.
        return status != Status.STATUS_NO_TRANSACTION && status != Status.STATUS_COMMITTED;
    }

    /** JPA has begun to manage an aggregate that has events, perhaps from before the transaction. */
    public void attached(RecordedEvents aggregate) {
        enrol(aggregate, aggregate.pending());
    }

    /** JPA has written the changes of an aggregate that has events. */
    public void written(RecordedEvents aggregate) {
        if (isActive()) {
            enrolled().markSaved(aggregate);
        }
    }

    private void enrol(RecordedEvents aggregate, List<RecordedEvent> recorded) {
        if (isActive()) {
            enrolled().enrol(aggregate, recorded, context::capture);
        }
    }

    private boolean isActive() {
        return outbox.transactionStatus() == Status.STATUS_ACTIVE;
    }

    private EnrolledAggregates enrolled() {
        return writer.staged().aggregates(() -> new EnrolledAggregates(outbox.jpa(), this::enlisted, events::fire));
    }

    // On Payara, an observer's JDBC would otherwise auto-commit, as the transaction is completing.
    private void enlisted(Runnable firing) {
        try {
            outbox.transactions().callEnlisted(Executors.callable(firing));
        } catch (RuntimeException failure) {
            throw failure;
        } catch (Exception failure) {
            throw new IllegalStateException("The events of the aggregates could not be fired", failure);
        }
    }
}
