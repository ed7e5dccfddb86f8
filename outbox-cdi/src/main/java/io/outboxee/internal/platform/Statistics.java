package io.outboxee.internal.platform;

import io.outboxee.internal.consume.EngineObserver;
import io.outboxee.internal.consume.Subscriber;

/**
 * Follows the work on each table, for the console. The console's jar offers the only implementation, so an application
 * without that jar counts nothing and sends no reports.
 */
public interface Statistics {

    /** What an application without the console's jar has. */
    Statistics NONE = new Statistics() {};

    /** The subscriber as the engine of this connection is to call it. */
    default Subscriber around(String connection, Subscriber subscriber) {
        return subscriber;
    }

    /** The observer for the engine of this connection. */
    default EngineObserver around(String connection, EngineObserver observer) {
        return observer;
    }

    /** Called about once a second while the outbox runs. Never blocks. */
    default void tick() {}

    /**
     * The CDI event that asks for the statistics, as the outbox starts. In an EAR, an event reaches the beans of a WAR,
     * where injection would not find them.
     */
    final class Request {
        private Statistics offered = NONE;

        public void offer(Statistics statistics) {
            offered = statistics;
        }

        public Statistics offered() {
            return offered;
        }
    }
}
