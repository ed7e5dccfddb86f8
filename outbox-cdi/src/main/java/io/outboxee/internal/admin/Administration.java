package io.outboxee.internal.admin;

import java.util.List;
import java.util.Map;

/** The running outbox, as health, metrics, retention and the console see it. */
public interface Administration {

    /**
     * The store with this JNDI name, or the main one if blank. Throws {@link IllegalArgumentException} if there is
     * none.
     */
    StoreAdmin store(String connection);

    /** The subscriptions of the store with this JNDI name, or of the main one if blank. */
    SubscriptionAdmin subscriptionsOn(String connection);

    /** The status of the table on a connection. Returns within two seconds, even if its database hangs. */
    StoreStatus status(String connection);

    /** The status of each table, the main one first. Returns within two seconds, even if every database hangs. */
    List<StoreStatus> status();

    /** The status of each source that this node receives from, by name; empty if there is none. It never waits. */
    List<InboundStatus> inbound();

    /**
     * How many events of each type this node has finished since its deployment because nobody wants them. Past a few
     * dozen types, the rest share the name {@code (other types)}. It never waits.
     */
    Map<String, Long> unheard();
}
