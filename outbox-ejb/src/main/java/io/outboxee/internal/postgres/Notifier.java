package io.outboxee.internal.postgres;

import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends one NOTIFY for any number of commits, on a connection of its own. Inside the business transaction, NOTIFY would
 * queue all commits on one lock, and would make an XA prepare fail.
 */
final class Notifier {

    private static final System.Logger LOG = System.getLogger(Notifier.class.getName());

    // The first of a burst goes at once; those that follow within this time share the next.
    private static final Duration GAP = Duration.ofMillis(8);

    private final Channel channel;
    private final Executor executor;
    private final AtomicInteger requests = new AtomicInteger();

    Notifier(Channel channel, Executor executor) {
        this.channel = channel;
        this.executor = executor;
    }

    void request() {
        if (!channel.isForeign() && requests.getAndIncrement() == 0) {
            try {
                executor.execute(this::sendAll);
            } catch (RejectedExecutionException stopped) {
                requests.set(0);
            }
        }
    }

    private void sendAll() {
        int served;
        do {
            served = requests.get();
            try {
                channel.send();
            } catch (SQLException | RuntimeException failure) {
                LOG.log(Level.DEBUG, "NOTIFY failed; other nodes will poll", failure);
            }
            LockSupport.parkNanos(GAP.toNanos());
        } while (requests.addAndGet(-served) > 0);
    }
}
