package io.outboxee.contract;

import static io.outboxee.OutboxFilter.all;
import static io.outboxee.OutboxFilter.failed;
import static io.outboxee.OutboxRow.Status.PENDING;
import static io.outboxee.OutboxRow.Status.PUBLISHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.OutboxAdmin;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** An operator replays or discards what is stuck. */
@OnEachDatabase
class ReplayTest extends AdminContract {

    @Test
    void aReplayCallsOnlyThoseWhoLackTheEventAndThenFreesItsKey() {
        publish(events("e", 3, "k"));
        node(Listener.named("audit"), Listener.failingOn("e0")).drain();
        Listener audit = Listener.named("audit");
        Listener mended = Listener.named("listener");

        assertThat(admin().replay(id("e1"))).as("a pending row").isFalse();
        assertThat(admin().replay(id("e0"))).isTrue();
        assertThat(row("e0", "status, attempts, failed_at, settled_at")).containsExactly("PENDING", "0", null, null);
        node(audit, mended).drain();

        assertThat(mended.ids()).containsExactly("e0", "e1", "e2");
        assertThat(mended.calls.peek().attempt()).isOne();
        assertThat(audit.ids()).containsExactly("e1", "e2");
        assertThat(admin().replay(id("e0"))).as("a published row").isFalse();
    }

    @Test
    void aDiscardFreesItsKeyInOrderWithoutWaitingForASweep() {
        publish(events("e", 3, "k"));
        Listener listener = Listener.failingOn("e0");
        TestNode node = node(listener).drain();
        listener.calls.clear();
        long blocker = id("e0");

        assertThat(admin().discard(blocker)).isTrue();
        node.drain();

        assertThat(listener.ids()).containsExactly("e1", "e2");
        assertThat(admin().discard(blocker)).isFalse();
    }

    @Test
    void aKeyStaysBlockedWhenARowBehindItsBlockerIsDiscarded() {
        publish(events("e", 3, "k"));
        TestNode node = node(Listener.failingOn("e0")).drain();

        assertThat(admin().discard(id("e1"))).isTrue();
        node.drain();

        assertThat(found(all().withStatus(PENDING))).containsExactly("e2");
    }

    @Test
    void aLeasedRowIsLeftAloneUntilItsLeaseRunsOut() {
        publish(event("leased"));
        node(Listener.named("a")).stepUntil(() -> db.count("claimed_by IS NOT NULL") == 1);
        publish(event("waiting"));

        assertThat(admin().discard(id("leased"))).isFalse();
        assertThat(admin().discard(all().withStatus(PENDING))).isOne();
        assertThat(found(all())).containsExactly("leased");

        clock.advance(TestNode.LEASE.plus(Duration.ofMillis(1)));
        assertThat(admin().discard(id("leased"))).isTrue();
    }

    @Test
    void bulkWorkTakesWhatMatchesAndNothingElse() {
        publish(event("a", "k"), event("b", "other"), event("c", "k"), event("d"), event("pending", "k"));
        fail("_", "no good");

        assertThat(admin().replay(all().withPartitionKey("k"))).isEqualTo(2);
        assertThat(admin().discard(failed().withEventId("d"))).isOne();

        assertThat(found(failed())).containsExactly("b");
        assertThat(found(all().withStatus(PENDING))).containsExactly("pending", "c", "a");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> admin().discard(all()))
                .withMessageContaining("status");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> admin().replay(all().withStatus(PUBLISHED)))
                .withMessageContaining("status");
        assertThat(found(all())).hasSize(4);
    }

    @Test
    void bulkWorkCommitsBatchByBatchAndCanBeTakenUpAgain() {
        publish(events("e", 600, null));
        fail("e%", "no good");
        AtomicInteger updates = new AtomicInteger();
        TestNode breaking = node();
        breaking.dataSource = Connections.watched(db.pool, sql -> {
            if (sql.startsWith("UPDATE") && updates.incrementAndGet() == 2) {
                throw new SQLException("connection lost");
            }
        });
        OutboxAdmin admin = admin(breaking.store(), clock);

        assertThatIllegalStateException()
                .isThrownBy(() -> admin.replay(failed()))
                .withRootCauseInstanceOf(SQLException.class);

        assertThat(found(failed())).hasSize(100).contains("e599");
        assertThat(admin.replay(failed())).isEqualTo(100);
    }

    @Test
    void aNewEventDoesNotWaitForABulkReplay() {
        publish(events("old", 60, null));
        fail("old%", "no good");
        admin().replay(failed());
        publish(event("new"));
        Listener listener = Listener.named("a");
        TestNode node = node(listener);
        node.batchSize = 10;

        node.stepUntil(() -> listener.ids().contains("new"));

        assertThat(listener.ids()).hasSizeLessThan(30);
    }

    @Test
    void bulkWorkAndAnOpenWriterDoNotWaitForEachOther() throws SQLException {
        assumeTrue(overlapsTransactions());
        publish(event("published"));
        node(Listener.named("a")).drain();
        publish(event("replayed", "k"), event("discarded", "k"));
        fail("%ed", "no good");
        db.update("UPDATE firefly_eda_outbox SET status = 'PUBLISHED' WHERE event_id = 'published'");
        clock.advance(Duration.ofSeconds(1));

        try (Transaction writer = begin()) {
            writer.store().insert(events("open", 3, "k"));
            writer.store().firstTime("a", "open0");
            assertThat(admin().replay(failed().withEventId("replayed"))).isOne();
            assertThat(admin().discard(failed())).isOne();
            assertThat(admin().purgePublished(Duration.ZERO)).isOne();
            writer.connection().commit();
        }

        assertThat(found(all())).containsExactly("open2", "open1", "open0", "replayed");
    }
}
