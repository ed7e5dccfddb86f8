package io.outboxee.internal.engine;

import io.outboxee.EventEnvelope;

/** A listener, as the engine sees it. */
public interface Subscriber {

    /** Stored in rows, so it is the same on every node and after a restart. */
    String id();

    boolean wants(String eventType);

    /** Whether it asks for this type by name rather than through a wildcard. */
    boolean namesExactly(String eventType);

    /**
     * Returns only once the event has been handled for good.
     *
     * @throws OutboxFault if the fault is ours, which spends no attempt
     */
    void deliver(EventEnvelope event) throws Exception;
}
