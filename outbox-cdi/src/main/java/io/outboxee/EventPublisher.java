package io.outboxee;

/**
 * Stores events with the current JTA transaction: they commit or roll back with it. With none, even inside a
 * resource-local transaction, each event is stored at once in one of its own. In a transaction that is marked for
 * rollback an event is dropped, and after the rollback publishing throws.
 *
 * <p>An event is serialised and checked in the call. If it is refused, the call throws and the transaction can no
 * longer commit. If the write fails later, the commit fails with that error among its causes.
 */
public interface EventPublisher {

    /** Fires the event through CDI, so ordinary observers see it too, and stores it. */
    void publish(DomainEvent event);

    /** Stores an event that has no class of its own, or needs headers or a delay. CDI observers do not see it. */
    void publish(OutgoingEvent event);

    /**
     * Publishes all that the source has recorded, in order. Call it from a repository's {@code save}. A rollback does
     * not give the events back to the source.
     */
    default void publishFrom(EventSource source) {
        for (DomainEvent event : source.pullEvents()) {
            publish(event);
        }
    }
}
