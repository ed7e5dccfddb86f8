package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.testing.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The shortcuts that a backlog allows must skip nothing and reorder nothing. */
class BacklogTest extends Contract {

    @Test
    void aRowThatCommitsBehindTheClaimsIsDeliveredWithoutAPoll() throws SQLException {
        assumeTrue(overlapsTransactions());
        assertThat(idsWithALateCommit(Duration.ZERO)).hasSize(301).containsOnlyOnce("late");
    }

    @Test
    void aRowThatCommitsBehindTheClaimsDoesNotWaitForTheEndOfTheBacklog() throws SQLException {
        assumeTrue(overlapsTransactions());
        assertThat(idsWithALateCommit(Duration.ofMillis(100)).indexOf("late")).isBetween(50, 100);
    }

    private List<String> idsWithALateCommit(Duration thenPasses) throws SQLException {
        try (Transaction late = begin()) {
            late.store().insert(List.of(event("late")));
            publish(events("e", 300, null));
            Listener listener = Listener.doing(event -> {
                if (event.eventId().equals("e50")) {
                    late.connection().commit();
                    clock.advance(thenPasses);
                }
            });
            TestNode node = node(listener);
            node.batchSize = 10;
            node.concurrency = 1;
            node.drain();
            return listener.ids();
        }
    }

    @Test
    void claimsGrowForAQuickListenerWithinWhatANodeMayHold() {
        // A node with one worker may hold eleven batches, and what two claims have grown by.
        assertThat(mostRowsOfAClaimAndHeld(Duration.ofMillis(1), 30))
                .satisfiesExactly(
                        claimed -> assertThat(claimed).isEqualTo(30),
                        held -> assertThat(held).isLessThanOrEqualTo(110 + 2 * 20));
        assertThat(mostRowsOfAClaimAndHeld(Duration.ofNanos(300_000), 500))
                .satisfiesExactly(
                        claimed -> assertThat(claimed).isBetween(100, 167),
                        held -> assertThat(held).isLessThanOrEqualTo(2 * 167));
    }

    @Test
    void aSecondClaimOverlapsTheFirstWhileAQuickListenerRunsDryAndKeysStayInOrder() throws SQLException {
        assumeTrue(node().store().table(Registry.OUTBOX).skipsLockedRows());
        assumeTrue(
                target.database != TestDatabase.MARIADB,
                "A pick also locks the first leased row there, so settling would wait for the claim that is suspended");
        assertThat(mostClaimsAtOnce(Duration.ofNanos(300_000), 4)).isEqualTo(2);
        assertThat(mostClaimsAtOnce(Duration.ofMillis(10), 4)).isOne();
        assertThat(mostClaimsAtOnce(Duration.ofNanos(300_000), 1)).isOne();
    }

    /** Whenever a claim has picked its rows, everything else that the node has to do runs before that claim goes on. */
    private int mostClaimsAtOnce(Duration call, int concurrency) {
        db.update("DELETE FROM firefly_eda_outbox");
        List<NewRow> events = IntStream.range(0, 600)
                .mapToObj(n -> event("e" + n, "k" + n % 100))
                .toList();
        publish(events);
        Listener listener = Listener.doing(event -> clock.advance(call));
        TestNode node = node(listener);
        node.batchSize = 10;
        node.largestClaim = 30;
        node.concurrency = concurrency;
        AtomicInteger open = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        node.ownStore = GuardedStore.of(node.store(), false, operation -> {
            if (operation.equals("adoptedUpTo")) {
                most.accumulateAndGet(open.incrementAndGet(), Math::max);
                node.runTasks();
                open.decrementAndGet();
            }
        });
        node.run(Duration.ofSeconds(1), clock);
        assertThat(listener.ids()).containsExactlyInAnyOrderElementsOf(ids(events));
        assertThat(listener.ids().stream()
                        .map(id -> Integer.parseInt(id.substring(1)))
                        .collect(Collectors.groupingBy(n -> n % 100))
                        .values())
                .allSatisfy(ofKey -> assertThat(ofKey).isSorted());
        return most.get();
    }

    @Test
    void claimsStayAtABatchForASlowListener() {
        assertThat(mostRowsOfAClaimAndHeld(Duration.ofMillis(10), 30)).first().isEqualTo(10);
    }

    private List<Integer> mostRowsOfAClaimAndHeld(Duration call, int largestClaim) {
        db.update("DELETE FROM firefly_eda_outbox");
        publish(events("e", 400, null));
        Listener listener = Listener.doing(event -> clock.advance(call));
        TestNode node = node(listener);
        node.batchSize = 10;
        node.largestClaim = largestClaim;
        node.concurrency = 1;
        int claimed = 0;
        int held = 0;
        for (node.poke(); !node.tasks.isEmpty(); node.step()) {
            IntSummaryStatistics claims = db
                    .column("SELECT COUNT(*) FROM firefly_eda_outbox WHERE claimed_by IS NOT NULL GROUP BY claimed_by")
                    .stream()
                    .mapToInt(Integer::parseInt)
                    .summaryStatistics();
            claimed = Math.max(claimed, claims.getMax());
            held = Math.max(held, (int) claims.getSum());
        }
        assertThat(listener.ids()).isEqualTo(ids(events("e", 400, null)));
        return List.of(claimed, held);
    }

    @Test
    void loneOutcomesGatherWhileWritingThemIsSlowAndAreWrittenAtTheNextTick() {
        TestNode node = node(Listener.named("listener"));
        node.dataSource = Connections.watched(
                db.pool,
                sql -> clock.advance(Duration.ofMillis(sql.contains("SET claimed_by = NULL, status") ? 5 : 0)));
        node.drain();

        for (String id : List.of("a", "b", "c")) {
            publish(event(id));
            node.engine.wake();
            node.runTasks();
        }
        assertThat(db.column("SELECT event_id FROM firefly_eda_outbox WHERE status = 'PUBLISHED'"))
                .containsExactly("a");

        node.engine.tick();
        node.runTasks();
        assertThat(db.count("status = 'PUBLISHED'")).isEqualTo(3);
    }

    @Test
    void aBusyKeyStopsAtARowThatFails() {
        Listener listener = Listener.failingOn("e20");
        TestNode node = node(listener);
        node.batchSize = 10;
        publish(events("e", 50, "k"));

        node.drain();

        assertThat(listener.ids().stream().distinct().toList()).isEqualTo(ids(events("e", 21, "k")));
        assertThat(db.count("status = 'PENDING'")).isEqualTo(29);
    }

    @Test
    void aBusyKeyIsResumedByAnotherNodeWhenItsOwnDiesAtAnyStep() {
        List<NewRow> events = events("e", 16, "k");
        for (int steps = 1; ; steps++) {
            db.update("DELETE FROM firefly_eda_outbox");
            publish(events);
            Listener listener = Listener.named("listener");
            TestNode dying = node(listener);
            dying.batchSize = 4;
            dying.poke();
            for (int step = 0; step < steps && !dying.tasks.isEmpty(); step++) {
                // Newest first, so that claims run ahead of acknowledgements.
                dying.tasks.remove(dying.tasks.size() - 1).run();
            }

            clock.advance(TestNode.LEASE.plusSeconds(1));
            TestNode heir = node(listener).drain();
            clock.advance(Duration.ofSeconds(31));
            heir.drain();

            assertThat(listener.ids().stream().distinct().toList())
                    .as("died after step " + steps)
                    .isEqualTo(ids(events));
            assertThat(db.count("status = 'PUBLISHED'")).isEqualTo(16);
            if (dying.tasks.isEmpty()) {
                assertThat(steps).isGreaterThan(4);
                return;
            }
        }
    }

    @Test
    void aCallThatHasLostItsLeaseNoLongerHoldsUpItsKey() {
        publish(events("e", 4, "k"));
        List<String> deliveredMeanwhile = new ArrayList<>();
        List<TestNode> nodes = new ArrayList<>();
        Listener listener = Listener.doing(event -> {
            if (!nodes.isEmpty()) {
                TestNode own = nodes.remove(0);
                clock.advance(TestNode.LEASE.plusSeconds(1));
                own.drain();
                deliveredMeanwhile.addAll(
                        db.column("SELECT event_id FROM firefly_eda_outbox WHERE status = 'PUBLISHED'"));
            }
        });
        TestNode node = node(listener);
        node.batchSize = 1;
        nodes.add(node);

        node.drain();

        assertThat(deliveredMeanwhile).containsExactlyInAnyOrder("e0", "e1", "e2", "e3");
    }

    @Test
    void manyQuietKeysKeepTheirOrderBesideABusyOne() {
        List<NewRow> events = IntStream.range(0, 600)
                .mapToObj(i -> event("e" + i, i % 2 == 0 ? "busy" : "quiet" + i % 200))
                .toList();
        publish(events);
        Listener listener = Listener.failingOn("e1");

        node(listener).drain();

        assertThat(listener.ids()).doesNotContain("e201", "e401");
        assertThat(db.count("status = 'PUBLISHED'")).isEqualTo(597);
        List<String> calls = listener.ids();
        for (int i = 2; i < 400; i++) {
            if (i != 201) {
                int next = i + (i % 2 == 0 ? 2 : 200);
                assertThat(calls.indexOf("e" + i)).as("e" + i).isBetween(0, calls.indexOf("e" + next));
            }
        }
    }

    @Test
    void idsFollowTheFiringOrderHoweverManyRowsShareAStatement() {
        List<String> fired = new ArrayList<>();
        for (int count : List.of(1, 2, 23, 24, 25, 48, 49, 100)) {
            List<NewRow> events = events(count + "-", count, null);
            publish(events);
            fired.addAll(ids(events));
        }

        assertThat(db.column("SELECT event_id FROM firefly_eda_outbox ORDER BY id"))
                .isEqualTo(fired);
    }
}
