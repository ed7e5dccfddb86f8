package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.internal.row.NewRow;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class OrderTest extends Contract {

    @Test
    void aKeyWaitsForItsRetryAndNoOtherKeyDoes() {
        AtomicBoolean broken = new AtomicBoolean(true);
        Listener listener = Listener.doing(event -> {
            if (broken.get() && event.eventId().equals("a1")) {
                throw new IllegalStateException("not yet");
            }
        });
        TestNode node = node(listener);
        node.backoff = Duration.ofSeconds(5);
        List<NewRow> waiting = events("a", 300, "key");
        publish(waiting);
        publish(event("upper", "KEY"), event("accent", "kéy"), event("none"));

        node.drain();
        assertThat(listener.ids()).containsExactlyInAnyOrder("a0", "a1", "a1", "upper", "accent", "none");

        listener.calls.clear();
        broken.set(false);
        clock.advance(Duration.ofSeconds(6));
        node.drain();
        assertThat(listener.ids()).isEqualTo(ids(waiting.subList(1, 300)));
    }

    @Test
    void aFailedRowLetsItsKeyGoOnIfSoConfigured() {
        Listener listener = Listener.failingOn("e1");
        TestNode node = node(listener);
        node.blockOnFailure = false;
        publish(events("e", 4, "k"));

        node.drain();

        assertThat(listener.ids()).containsExactly("e0", "e1", "e1", "e1", "e2", "e3");
    }

    @Test
    void theSweepResumesAKeyWhoseFailedRowWasDeletedByHand() {
        Listener listener = Listener.failingOn("e0");
        publish(events("e", 3, "k"));
        TestNode node = node(listener).drain();
        clock.advance(Duration.ofSeconds(31));
        node.drain();
        assertThat(listener.ids()).containsOnly("e0");

        db.update("DELETE FROM firefly_eda_outbox WHERE status = 'FAILED'");
        clock.advance(Duration.ofSeconds(31));
        node.drain();

        assertThat(listener.ids()).endsWith("e1", "e2");
    }

    /** The head settles just before each statement, in turn, of the claim that meets its follower. */
    @Test
    void aRowStoredAsItsHeadSettlesIsNotStranded() {
        assumeTrue(overlapsTransactions());
        for (int moment = 1; ; moment++) {
            db.update("DELETE FROM firefly_eda_outbox");
            Listener listener = Listener.named("listener");
            TestNode holder = node(listener);
            TestNode rival = node(listener);
            List<String> statements = new ArrayList<>();
            int settleAt = moment;
            rival.dataSource = Connections.watched(db.pool, sql -> {
                statements.add(sql);
                // MariaDB also locks the first row past the due range, so there the head waits for the claim's commit.
                boolean free = target != Target.MARIADB
                        || statements
                                .subList(
                                        statements.lastIndexOf("COMMITTED") + 1,
                                        statements.size() - (sql.equals("COMMITTED") ? 0 : 1))
                                .stream()
                                .noneMatch(earlier -> earlier.contains("FOR UPDATE"));
                if (statements.size() >= settleAt && free && listener.calls.size() == 1) {
                    holder.runTasks();
                }
            });
            rival.drain();
            holder.drain();
            publish(event("head", "k"));
            // With no poll, whose claim would wait on this one thread for the rival's transaction.
            holder.engine.wake();
            while (listener.calls.isEmpty()) {
                holder.step();
            }
            publish(event("follower", "k"));
            statements.clear();

            rival.drain();
            holder.drain();

            // The clock has not moved, so no sweep has helped.
            assertThat(listener.ids()).as("settled at statement " + moment).containsExactly("head", "follower");
            if (statements.size() < moment) {
                assertThat(moment).isGreaterThan(5);
                return;
            }
        }
    }

    @Test
    void aRowThatCommitsLateWaitsForTheCallOnItsKey() throws SQLException {
        assumeTrue(overlapsTransactions());
        Listener rival = Listener.named("listener");
        TestNode second = node(rival);
        try (Transaction late = begin()) {
            late.store().insert(events("late", 150, "k"));
            publish(event("early", "k"));

            node(Listener.doing(event -> {
                        late.connection().commit();
                        second.drain();
                    }))
                    .stepUntil(() -> db.count("status = 'PUBLISHED'") > 0);
        }
        assertThat(rival.ids()).isEmpty();

        clock.advance(Duration.ofSeconds(1));
        second.drain();
        assertThat(rival.ids()).isEqualTo(ids(events("late", 150, "k")));
    }
}
