package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.internal.consume.listener.OutboxFault;
import io.outboxee.testing.TestDatabase;
import io.outboxee.testing.TestLog;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The database is real; the way to it is what fails. */
class OutageTest extends Contract {

    private final AtomicBoolean down = new AtomicBoolean();
    private final AtomicInteger refused = new AtomicInteger();

    @Test
    void backsOffLogsTwiceSpendsNoAttemptsAndResumes() {
        AtomicBoolean firstCall = new AtomicBoolean(true);
        Listener listener = Listener.doing(event -> {
            if (firstCall.getAndSet(false) || down.get()) {
                down.set(true);
                throw new SQLException("the listener's connection is gone too");
            }
        });
        TestNode node = unreliable(listener);
        node.maxAttempts = 1;
        publish(events("e", 20, null));

        List<String> log = logOf(() -> {
            run(node, Duration.ofSeconds(60));
            assertThat(node.engine.status().error()).contains("Connection refused");
            assertThat(refused.get()).isBetween(10, 100);
            down.set(false);
            run(node, Duration.ofSeconds(10));
        });

        assertThat(db.count("status = 'PUBLISHED' AND attempts = 0")).isEqualTo(20);
        assertThat(node.engine.status().error()).isNull();
        assertThat(log).hasSize(2);
        assertThat(log.get(0)).contains("Connection refused");
        assertThat(log.get(1)).contains("again");
    }

    @Test
    void keepsAnAcknowledgementUntilItCanBeWritten() {
        Listener listener = Listener.doing(event -> down.set(true));
        TestNode node = unreliable(listener);
        publish(event("e"));

        run(node, Duration.ofSeconds(2));
        down.set(false);
        run(node, Duration.ofSeconds(6));

        assertThat(listener.ids()).containsExactly("e");
        assertThat(row("e", "status")).containsExactly("PUBLISHED");
    }

    @Test
    void freesTheRowsOfAClaimWhoseAnswerWasLost() {
        Listener listener = Listener.named("listener");
        TestNode node = afterALostAnswer(listener);

        run(node, Duration.ofSeconds(1));

        assertThat(listener.ids()).containsExactly("e");
    }

    @Test
    void freesThemAlsoIfItStopsFirst() {
        afterALostAnswer(Listener.named("listener")).engine.stop(Duration.ofSeconds(10));

        assertThat(db.count("claimed_by IS NOT NULL")).isZero();
    }

    private TestNode afterALostAnswer(Listener listener) {
        TestNode node = node(listener);
        List<String> seen = new ArrayList<>();
        node.dataSource = Connections.watched(db.pool, sql -> {
            boolean leased = seen.stream().anyMatch(earlier -> earlier.contains("SET claimed_by = ?"));
            seen.add(sql);
            boolean committed = sql.equals("COMMITTED") || target.database == TestDatabase.SQLITE;
            if (leased && committed && refused.getAndIncrement() == 0) {
                throw new SQLException("Connection reset");
            }
        });
        publish(event("e"));

        node.drain();
        assertThat(db.count("claimed_by IS NOT NULL AND status = 'PENDING'")).isOne();
        return node;
    }

    @Test
    void aFaultOfOurOwnAroundAListenerSpendsNoAttempt() {
        Listener listener = Listener.doing(event -> {
            if (refused.incrementAndGet() <= 4) {
                throw new OutboxFault("Could not write to the inbox", new SQLException("The pool is exhausted"));
            }
        });
        TestNode node = node(listener);
        publish(event("e"));

        run(node, Duration.ofSeconds(10));

        assertThat(listener.calls).hasSize(5);
        assertThat(row("e", "status, attempts")).containsExactly("PUBLISHED", "0");
    }

    private TestNode unreliable(Listener listener) {
        TestNode node = node(listener);
        node.dataSource = Connections.source(() -> {
            if (down.get()) {
                refused.incrementAndGet();
                throw new SQLException("Connection refused", "08001");
            }
            return db.pool.getConnection();
        });
        return node;
    }

    private void run(TestNode node, Duration time) {
        for (long millis = 0; millis < time.toMillis(); millis += 250) {
            node.drain();
            clock.advance(Duration.ofMillis(250));
        }
    }

    private static List<String> logOf(Runnable work) {
        try (TestLog log = new TestLog()) {
            work.run();
            return log.lines();
        }
    }

    @Test
    void aFailureIsAnnouncedOnceThoughItsSettlingSeemedToFail() {
        publish(event("bad"), event("good"));
        TestNode node = node(Listener.failingOn("bad"));
        node.maxAttempts = 1;
        AtomicBoolean written = new AtomicBoolean();
        AtomicBoolean struck = new AtomicBoolean();
        // SQLite has committed the row by the next statement. Others lose the answer to their commit.
        String after = target.database == TestDatabase.SQLITE ? "UPDATE" : "COMMITTED";
        node.dataSource = Connections.watched(db.pool, sql -> {
            if (written.get() && sql.startsWith(after) && !struck.getAndSet(true)) {
                throw new SQLException("The database is busy", null, 5);
            }
            written.compareAndSet(false, sql.contains("status = 'FAILED', failed_at"));
        });

        node.run(Duration.ofSeconds(2), clock);

        assertThat(struck).isTrue();
        assertThat(node.failures).hasSize(1);
    }
}
