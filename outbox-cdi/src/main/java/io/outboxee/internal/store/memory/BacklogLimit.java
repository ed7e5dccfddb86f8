package io.outboxee.internal.store.memory;

import io.outboxee.internal.config.Key;
import io.outboxee.internal.subscription.registry.Registry;
import java.util.concurrent.Executor;

/**
 * Keeps the events that wait in memory from filling the heap. An event that has been committed is never dropped to make room,
 * so it is the transactions that fire new ones which are refused.
 */
public final class BacklogLimit {

    private static final int MOST_EVENTS = 100_000;
    private static final long MOST_CHARACTERS = 64_000_000;
    private static final ThreadLocal<Boolean> DELIVERING = new ThreadLocal<>();

    private final MemoryStore store;
    private final MemorySubscriptions tables;

    public BacklogLimit(MemoryStore store) {
        this.store = store;
        tables = (MemorySubscriptions) store.subscriptions();
    }

    /**
     * The executor for the engine, whose threads are never refused. A listener that could not fire an event would fail, and
     * its own event would be dropped after its attempts.
     */
    public static Executor exempt(Executor executor) {
        return task -> executor.execute(() -> {
            DELIVERING.set(true);
            try {
                task.run();
            } finally {
                DELIVERING.remove();
            }
        });
    }

    /** Throws if the backlog is full. Transactions that have passed this may still take it beyond its limit. */
    public void requireRoom() {
        if (DELIVERING.get() == null && (store.size() >= MOST_EVENTS || payloadCharacters() >= MOST_CHARACTERS)) {
            throw new IllegalStateException("The provider memory takes no more events while " + MOST_EVENTS
                    + " of them, or " + MOST_CHARACTERS
                    + " characters of payload, wait for delivery. Look for a listener that"
                    + " is slow, hangs or is paused, or set " + Key.PROVIDER + " to database");
        }
    }

    private long payloadCharacters() {
        synchronized (tables) {
            return tables.table(Registry.OUTBOX).payloadCharacters()
                    + tables.copies().mapToLong(MemoryTable::payloadCharacters).sum();
        }
    }
}
