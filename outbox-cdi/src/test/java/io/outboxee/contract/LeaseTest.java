package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.PermanentFailure;
import io.outboxee.internal.row.NewRow;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class LeaseTest extends Contract {

    private static final Duration PAST_THE_LEASE = TestNode.LEASE.plusSeconds(1);

    @Test
    void aLateWorkerCannotAcknowledgeARowThatItsOwnNodeClaimedAgain() {
        outliveTheLease(false);
    }

    @Test
    void aLateWorkerCannotFailARowThatItsOwnNodeClaimedAgain() {
        outliveTheLease(true);
    }

    private void outliveTheLease(boolean thenThrow) {
        List<Semaphore> gates = List.of(new Semaphore(0), new Semaphore(0));
        AtomicInteger calls = new AtomicInteger();
        TestNode node = node(Listener.doing(event -> {
            if (event.eventId().equals("slow")) {
                int call = calls.getAndIncrement();
                gates.get(call).acquire();
                if (call == 0 && thenThrow) {
                    throw new PermanentFailure("too late");
                }
            }
        }));
        node.concurrency = 2;
        publish(event("slow"));
        node.start();
        eventually().until(() -> calls.get() == 1);
        clock.advance(PAST_THE_LEASE);
        eventually().until(() -> calls.get() == 2);
        List<String> secondClaim = row("slow", "status, claimed_by, attempts, error_message");

        // The marker can only go through the first worker, so its outcome is written after the late one.
        gates.get(0).release();
        publish(event("marker"));
        node.engine.wake();
        eventually().until(() -> db.count("status = 'PUBLISHED' AND event_id = 'marker'") == 1);

        assertThat(row("slow", "status, claimed_by, attempts, error_message")).isEqualTo(secondClaim);
        assertThat(secondClaim.get(1)).isNotNull();
        gates.get(1).release();
        eventually()
                .untilAsserted(() -> assertThat(row("slow", "status, attempts")).containsExactly("PUBLISHED", "0"));
        assertThat(node.failures).isEmpty();
    }

    @Test
    void renewsABatchThatTakesFiveLeasesToDeliver() {
        Listener rival = Listener.named("listener");
        TestNode second = node(rival);
        AtomicReference<TestNode> first = new AtomicReference<>();
        Listener slow = Listener.doing(event -> {
            clock.advance(Duration.ofMillis(100));
            first.get().drain();
            second.drain();
        });
        first.set(node(slow));
        first.get().concurrency = 1;
        first.get().lease = Duration.ofSeconds(2);
        second.lease = Duration.ofSeconds(2);
        List<NewRow> events = events("e", 100, null);
        publish(events);

        first.get().drain();

        assertThat(slow.ids()).isEqualTo(ids(events));
        assertThat(rival.ids()).isEmpty();
        assertThat(db.count("status = 'PUBLISHED'")).isEqualTo(100);
    }

    @Test
    void aHangingCallHoldsUpNeitherItsBatchNorLaterOnes() {
        CountDownLatch release = new CountDownLatch(1);
        publish(events("hot", 60, "hot"));
        publish(events("e", 1000, null));

        node(Listener.doing(event -> {
                    if (event.eventId().equals("hot0") || event.eventId().equals("e0")) {
                        release.await();
                    }
                }))
                .start();

        eventually().until(() -> db.count("status = 'PUBLISHED'") == 999);
        release.countDown();
        eventually().until(() -> db.count("status = 'PUBLISHED'") == 1060);
    }

    @Test
    void handsBackWhatWaitsBehindACallOlderThanALease() {
        Listener hanging = Listener.doing(event -> new CountDownLatch(1).await());
        TestNode node = node(hanging);
        node.concurrency = 1;
        publish(event("hangs", "k"), event("follower", "k"), event("unrelated"));
        node.start();
        eventually().until(() -> hanging.calls.size() == 1);
        String lease = db.asText("claimed_until");
        List<String> firstLease = row("hangs", lease);

        clock.advance(Duration.ofSeconds(200));
        eventually().until(() -> !row("hangs", lease).equals(firstLease));
        clock.advance(Duration.ofSeconds(101));

        eventually()
                .untilAsserted(
                        () -> assertThat(db.column("SELECT event_id FROM firefly_eda_outbox WHERE claimed_by IS NULL"))
                                .containsExactlyInAnyOrder("follower", "unrelated"));
    }

    @Test
    void aRowThatHangsOnEveryTryFailsAndLeavesWorkersForTheOthers() {
        Listener listener =
                Listener.doing(event -> new CountDownLatch(event.eventId().equals("hangs") ? 1 : 0).await());
        TestNode node = node(listener);
        node.concurrency = 2;
        publish(event("hangs"));
        node.start();
        for (int calls = 1; calls <= 4; calls++) {
            eventually().until(listener.calls::size, Integer.valueOf(calls)::equals);
            clock.advance(PAST_THE_LEASE);
        }

        eventually().until(() -> db.count("status = 'FAILED'") == 1);
        publish(event("other"));
        node.engine.wake();

        eventually().until(() -> db.count("status = 'PUBLISHED'") == 1);
    }

    @Test
    void aHangingObserverOfFailuresPinsNoRowToItsNode() {
        TestNode node = node(Listener.failingOn("bad"));
        node.concurrency = 1;
        node.maxAttempts = 1;
        node.failuresHang = true;
        publish(event("bad"));
        node.start();
        eventually().until(() -> node.failures.size() == 1);
        publish(event("next"));
        node.engine.wake();
        eventually().until(() -> db.count("claimed_by IS NOT NULL") == 1);

        clock.advance(PAST_THE_LEASE);

        eventually().until(() -> db.count("claimed_by IS NOT NULL") == 0);
    }

    @Test
    void failsARowThatKillsItsWorkersAndNotItsBatchMates() {
        for (String key : new String[] {null, "k"}) {
            db.update("DELETE FROM firefly_eda_outbox");
            publish(events("e", 9, key));
            int deaths = 0;
            while (runUntilKilledBy("e4")) {
                deaths++;
                assertThat(deaths).isLessThan(10);
                clock.advance(PAST_THE_LEASE);
            }

            // Nobody knows whom to blame for the first death.
            assertThat(deaths).isEqualTo(4);
            assertThat(row("e4", "status, attempts")).containsExactly("FAILED", "3");
            assertThat(row("e4", "error_message").get(0)).contains("worker died");
            assertThat(db.count("status = 'PUBLISHED' AND attempts = 0")).isEqualTo(8);
        }
    }

    private boolean runUntilKilledBy(String poison) {
        AtomicBoolean dead = new AtomicBoolean();
        TestNode node = node(Listener.doing(
                event -> dead.compareAndSet(false, event.eventId().equals(poison))));
        node.blockOnFailure = false;
        node.dataSource = Connections.watched(db.pool, sql -> {
            if (dead.get()) {
                throw new SQLException("The process is gone");
            }
        });
        node.drain();
        return dead.get();
    }

    @Test
    void stopFinishesRunningCallsAndHandsBackTheRest() throws InterruptedException {
        CountDownLatch release = new CountDownLatch(1);
        Listener listener = Listener.doing(event -> release.await());
        publish(events("e", 50, null));
        TestNode node = node(listener).start();
        eventually().until(() -> listener.calls.size() == 4);

        Thread stop = new Thread(() -> node.engine.stop(Duration.ofMinutes(1)));
        stop.start();
        eventually().until(() -> db.count("claimed_by IS NOT NULL") == 4);
        release.countDown();
        stop.join();

        assertThat(db.count("status = 'PUBLISHED'")).isEqualTo(4);
        assertThat(db.count("status = 'PENDING' AND attempts = 0 AND claimed_by IS NULL AND claimed_until IS NULL"))
                .isEqualTo(46);
    }

    @Test
    void stopInterruptsACallThatOutlastsTheGraceAtNoCostInAttempts() {
        Listener hanging = Listener.doing(event -> new CountDownLatch(1).await());
        publish(event("e"));
        Listener next = Listener.named("next");
        TestNode node = node(hanging, next).start();
        eventually().until(() -> hanging.calls.size() == 1);

        node.engine.stop(Duration.ZERO);

        assertThat(next.calls).isEmpty();
        assertThat(row("e", "status, attempts, claimed_by")).containsExactly("PENDING", "0", null);
    }
}
