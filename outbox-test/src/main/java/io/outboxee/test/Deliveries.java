package io.outboxee.test;

import io.outboxee.internal.config.Key;
import io.outboxee.internal.platform.Administration;
import io.outboxee.internal.platform.Outbox;
import io.outboxee.test.internal.Undelivered;
import jakarta.enterprise.inject.spi.CDI;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * For tests that run inside a server, on a real table. The jar with the classifier {@code in-server} holds this class alone.
 * One dependency packs it into a WAR, and leaves the unit tests' own dependency on the kit as it is:
 *
 * <pre>{@code
 * <dependency>
 *   <groupId>io.outboxee</groupId>
 *   <artifactId>outbox-test</artifactId>
 *   <classifier>in-server</classifier>
 *   <exclusions>
 *     <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
 *   </exclusions>
 * </dependency>
 * }</pre>
 */
public final class Deliveries {

    private static final Duration POLL = Duration.ofMillis(25);

    private Deliveries() {}

    /**
     * Waits until every committed event, and all that it causes, has reached its subscribers, on every connection.
     * Delayed events that are not yet due do not count. One that is {@code FAILED} does, until it is discarded.
     *
     * @throws AssertionError saying what is stuck and why, once the time is over or only failed events are left
     * @throws IllegalStateException under the provider {@code memory}, which keeps no rows to look at
     */
    public static void await(Duration timeout) {
        Outbox outbox = CDI.current().select(Outbox.class).get();
        if (outbox.tables().isEmpty()) {
            throw new IllegalStateException("Deliveries.await needs a table, but " + Key.PROVIDER + " is memory");
        }
        Administration administration =
                CDI.current().select(Administration.class).get();
        long deadline = System.nanoTime() + timeout.toNanos();
        Undelivered before = Undelivered.in(administration, outbox.config().connections());
        while (true) {
            // An event can move on between two queries of one look, so it takes two looks that agree.
            Undelivered now = Undelivered.in(administration, outbox.config().connections());
            boolean settled = now.isAtRest() && now.equals(before);
            if (now.rows().isEmpty() && settled) {
                return;
            }
            if (settled
                    || System.nanoTime() - deadline >= 0
                    || Thread.currentThread().isInterrupted()) {
                throw new AssertionError(
                        (settled ? "Events have failed:" : "Not delivered after " + timeout.toMillis() + " ms:")
                                + now.describe(administration.status()));
            }
            before = now;
            LockSupport.parkNanos(POLL.toNanos());
        }
    }
}
