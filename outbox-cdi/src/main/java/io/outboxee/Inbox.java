package io.outboxee;

/**
 * Remembers which events a subscriber has handled, for message-driven beans and broker consumers. A listener gets the
 * same from {@link EventListener#idempotent()}.
 */
public interface Inbox {

    /**
     * Records the event inside the caller's JTA transaction, which there must be: after a rollback it is new again.
     * While another open transaction has recorded the same pair, this waits for its outcome.
     *
     * @param subscriber a stable name of up to 190 characters
     * @param eventId up to 190 characters; letter case and accents count
     * @return true if the caller should act on the event, false if that is already done
     */
    boolean firstTime(String subscriber, String eventId);

    /** The inbox on one of {@code firefly.eda.database.extra-connections}, by its JNDI name. */
    Inbox on(String connection);
}
