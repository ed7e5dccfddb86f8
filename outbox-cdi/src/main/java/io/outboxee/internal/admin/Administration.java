package io.outboxee.internal.admin;

import io.outboxee.Subscriptions;
import java.util.List;

/** The running outbox, as health, metrics, retention and the console see it. */
public interface Administration {

    /** By JNDI name; blank for the main one. Throws {@link IllegalArgumentException} if there is no such table. */
    StoreAdmin store(String connection);

    /** By JNDI name; blank for the main one. */
    Subscriptions subscriptionsOn(String connection);

    /** Of the table on a connection. Returns within two seconds, even if its database hangs. */
    StoreStatus status(String connection);

    /** Of each table, the main one first. Returns within two seconds, even if every database hangs. */
    List<StoreStatus> status();

    /** This node's, in calling order. */
    List<ListenerInfo> listeners();

    /** Of each source that this node receives from, by name; empty if there is none. It never waits. */
    List<InboundStatus> inbound();

    /** A listener, as operators are told of it. */
    record ListenerInfo(String id, String method, String types, int order, boolean idempotent) {}
}
