package io.outboxee.benchmark.features;

import io.outboxee.DomainEvent;
import io.outboxee.EventPublisher;
import io.outboxee.OutboxAdmin;
import io.outboxee.OutgoingEvent;
import io.outboxee.Subscriptions;
import io.outboxee.benchmark.app.Tally;
import io.outboxee.benchmark.app.Trial;
import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.transaction.UserTransaction;
import java.time.Duration;

/** Uses each feature as an application would, through the public interfaces alone. */
@ApplicationScoped
public class Billing implements Trial.Runner {
    private static final int EVENTS_PER_TRANSACTION = 10;

    @Resource
    UserTransaction transaction;

    @PersistenceContext
    EntityManager entities;

    @Inject
    Event<DomainEvent> events;

    @Inject
    EventPublisher publisher;

    @Inject
    Instance<Subscriptions> subscriptions;

    @Inject
    Instance<OutboxAdmin> admin;

    @Override
    public long run(Trial trial) throws Exception {
        switch (trial.action()) {
            case PAUSE -> subscriptions.get().pause(trial.name());
            case RESUME -> subscriptions.get().resume(trial.name());
            case REBUILD -> {
                return subscriptions.get().rebuild(trial.name());
            }
            case ERASE -> {
                return admin.get().erase(Invoiced.customerOf(trial.first()));
            }
            default -> {
                return transact(trial);
            }
        }
        return 0;
    }

    private long transact(Trial trial) throws Exception {
        boolean singly = trial.action() == Trial.Action.FIRE_AND_AWAIT || trial.action() == Trial.Action.FIRE_AND_WATCH;
        int each = singly ? 1 : EVENTS_PER_TRANSACTION;
        int end = trial.first() + trial.count();
        for (int first = trial.first(); first < end; first += each) {
            transaction.begin();
            Invoice invoice = new Invoice();
            for (int number = first; number < Math.min(end, first + each); number++) {
                raise(trial, invoice, Invoiced.of(number, trial.positions()));
            }
            entities.persist(invoice);
            transaction.commit();
            if (trial.action() == Trial.Action.FIRE_AND_AWAIT) {
                require(subscriptions.get().awaitEvent(Statements.NAME, Invoiced.idOf(first), Duration.ofSeconds(30)));
            } else if (singly) {
                require(Tally.current().await(first, Duration.ofSeconds(30)));
            }
        }
        return trial.count();
    }

    private void raise(Trial trial, Invoice invoice, Invoiced event) {
        switch (trial.action()) {
            case RECORD -> invoice.issue(event);
            case FIRE_CLASS -> events.fire(Invoiced.AsClass.of(event));
            case FIRE_OLD -> events.fire(Invoiced.Old.of(event));
            case SCHEDULE -> publisher.schedule(event, event.occurredAt().plus(Duration.ofHours(1)));
            case SCHEDULE_SOON -> publisher.schedule(event, event.occurredAt().plus(Trial.SOON));
            case CANCEL -> require(publisher.cancel(event.eventId()));
            case EXPORT ->
                publisher.publish(OutgoingEvent.of(trial.name(), Invoiced.class.getSimpleName(), event)
                        .withId(event.eventId())
                        .withPartitionKey(event.customer()));
            default -> events.fire(event);
        }
    }

    private static void require(boolean found) {
        if (!found) {
            throw new IllegalStateException("The event was not found");
        }
    }
}
