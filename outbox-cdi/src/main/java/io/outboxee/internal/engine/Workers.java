package io.outboxee.internal.engine;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The threads that run the application's code: up to {@code concurrency}, each taking one row at a time. Calls of the
 * same row count as one, or a row that hangs every time it is taken over would use up all workers by itself.
 */
final class Workers {

    private final Node node;
    private final Dispatcher dispatcher;
    private final Deque<Runnable> notices = new ArrayDeque<>();
    private final Map<Thread, Held> calls = new HashMap<>();
    private final Map<Thread, Instant> noticesBegun = new HashMap<>();
    private int running;
    private int starting;
    private int repeats;

    Workers(Node node, Dispatcher dispatcher) {
        this.node = node;
        this.dispatcher = dispatcher;
    }

    /** Queues a job for the application's observers, which may be as slow as a listener. It must not throw. */
    synchronized void submit(Runnable notice) {
        notices.add(notice);
    }

    /** Starts as many workers as there is work for. */
    void staff() {
        while (hire()) {
            if (!Loop.start(node.executor(), this::work)) {
                synchronized (this) {
                    running--;
                    starting--;
                }
                return;
            }
        }
    }

    /** Whether every worker is in a call that has outlived its lease. */
    synchronized boolean areAllOverdue(Instant now) {
        Duration lease = node.settings().lease();
        return calls.size() - repeats + noticesBegun.size() >= node.settings().concurrency()
                && calls.values().stream().allMatch(held -> held.isOverdue(now, lease))
                && noticesBegun.values().stream().noneMatch(begun -> now.isBefore(begun.plus(lease)));
    }

    synchronized boolean areIdle() {
        return running == 0 && notices.isEmpty();
    }

    synchronized void interruptCalls() {
        dispatcher.callNoMore();
        calls.keySet().forEach(Thread::interrupt);
        noticesBegun.keySet().forEach(Thread::interrupt);
    }

    private synchronized boolean hire() {
        if (running - repeats >= node.settings().concurrency()
                || starting >= node.holdings().startable() + notices.size()) {
            return false;
        }
        running++;
        starting++;
        return true;
    }

    private void work() {
        Runnable job = first();
        try {
            while (job != null) {
                job.run();
                job = next();
                node.stir().run();
            }
        } finally {
            if (job != null) {
                leave();
            }
        }
    }

    private synchronized @Nullable Runnable first() {
        starting--;
        return next();
    }

    // Finding nothing and leaving are one step, so that work arriving meanwhile hires a new worker.
    private synchronized @Nullable Runnable next() {
        endCall();
        if (running - repeats > node.settings().concurrency()) {
            leave();
            return null;
        }
        if (!notices.isEmpty()) {
            noticesBegun.put(Thread.currentThread(), node.now());
            return notices.remove();
        }
        Held held = node.holdings().next(node.now());
        if (held == null) {
            leave();
            return null;
        }
        calls.put(Thread.currentThread(), held);
        if (held.isSuspect()) {
            countRepeats();
        }
        return () -> dispatcher.dispatch(held);
    }

    private synchronized void leave() {
        endCall();
        running--;
    }

    private void endCall() {
        calls.remove(Thread.currentThread());
        noticesBegun.remove(Thread.currentThread());
        if (repeats > 0) {
            countRepeats();
        }
    }

    private void countRepeats() {
        repeats = calls.size()
                - (int) calls.values().stream()
                        .map(held -> held.row.id())
                        .distinct()
                        .count();
    }
}
