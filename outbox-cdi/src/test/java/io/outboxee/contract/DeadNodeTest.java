package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import io.outboxee.internal.store.Heartbeats;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.testing.TestClock;
import io.outboxee.testing.TestDatabase;
import io.outboxee.testing.TestLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Nodes on real threads, with the default lease and time-out. Each has a clock of its own, which only the test moves. */
@OnOneTarget(andOn = {Target.MYSQL57, Target.SQLITE})
class DeadNodeTest extends Contract {

    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private final List<HikariDataSource> pools = new ArrayList<>();
    private final List<Member> members = new ArrayList<>();
    private final CountDownLatch release = new CountDownLatch(1);
    private final AtomicInteger interrupts = new AtomicInteger();
    private final Listener hanging = Listener.doing(event -> {
        try {
            release.await();
        } catch (InterruptedException e) {
            interrupts.incrementAndGet();
            throw e;
        }
    });
    private final Listener rival = Listener.named("listener");

    @AfterEach
    void closePools() {
        release.countDown();
        members.forEach(member -> member.node.close());
        pools.forEach(HikariDataSource::close);
    }

    @Test
    void aDeadNodesKeyMovesOnInOrderAfterTheTimeOutAndNotBefore() {
        Member first = inACall(new Member(hanging));
        first.kill();
        Member second = new Member(rival).start();

        beat(5, second);
        assertStillHeldBy(first, second);
        beat(1, second);

        eventually().until(() -> db.count("status = 'PUBLISHED' AND attempts = 0") == 3);
        assertThat(rival.ids()).containsExactly("marker", "e0", "e1", "e2");
        assertThat(db.column("SELECT node FROM firefly_eda_heartbeats")).containsExactly(second.name);
    }

    @Test
    void aRowThatIsTakenOverEarlyMayHaveKilledItsNodeAndSoSpendsAnAttemptAhead() {
        inACall(new Member(hanging)).kill();

        beat(6, new Member(hanging).start());

        eventually().until(() -> hanging.calls.size() == 2);
        assertThat(row("e0", "attempts")).containsExactly("1");
    }

    @Test
    void aDeadNodesCopiesAreTakenOverToo() {
        Member first = new Member(hanging.in("mail"), Listener.named("quick"));
        inACall(first);
        beat(1, first);
        eventually().until(() -> db.count("status = 'PUBLISHED'") == 3);
        assertThat(db.column("SELECT claimed_by FROM firefly_eda_deliveries WHERE event_id = 'e0'"))
                .singleElement()
                .asString()
                .startsWith(first.name);
        first.kill();

        Member second = new Member(rival.in("mail"), Listener.named("quick")).start();
        beat(6, second);

        eventually()
                .until(() -> db.column("SELECT id FROM firefly_eda_deliveries").isEmpty());
        assertThat(rival.ids()).containsExactly("e0", "e1", "e2");
    }

    @Test
    void aNodeReportsWhileItsPoolIsExhausted() throws SQLException {
        Member first = new Member(hanging);
        HikariDataSource pool = first.usePoolOf(4);
        inACall(first);
        Member second = new Member(rival).start();
        List<Connection> taken = List.of(pool.getConnection(), pool.getConnection(), pool.getConnection());

        beat(12, first, second);

        assertStillHeldBy(first, second);
        assertThat(interrupts).hasValue(0);
        for (Connection connection : taken) {
            connection.close();
        }
        release.countDown();
        first.node.close();
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
    }

    @Test
    void aNodeWithAPoolOfOneDeliversAndDoesNotOfferItsRows() {
        Member first = new Member(rival);
        first.usePoolOf(1);
        try (TestLog log = new TestLog()) {
            first.node.start();
            if (target.database != TestDatabase.SQLITE) {
                eventually()
                        .until(() ->
                                log.lines().toString().contains("could not reserve a connection for its heartbeat"));
            }
        }
        first.node.engine.awaitSchema(Duration.ofMinutes(1));
        publish(event("e"));
        first.clock.advance(INTERVAL);

        eventually().until(() -> db.count("status = 'PUBLISHED'") == 1);
        assertThat(db.column("SELECT node FROM firefly_eda_heartbeats")).isEmpty();
    }

    @Test
    void aNodeThatCannotReportStopsItsCallsWellBeforeTheTimeOutAndSpendsNoAttempt() {
        Member first = new Member(hanging);
        first.node.maxAttempts = 1;
        inACall(first);
        first.refuse("heartbeats");

        first.clock.advance(Duration.ofSeconds(19));
        eventually().until(() -> first.node.engine.status().error() != null);
        assertThat(interrupts).hasValue(0);
        first.clock.advance(Duration.ofSeconds(1));
        eventually().until(() -> db.count("status = 'PENDING' AND attempts = 0 AND claimed_by IS NULL") == 3);
        assertThat(interrupts).hasValue(1);

        release.countDown();
        first.clock.advance(TIMEOUT);
        eventually()
                .untilAsserted(() -> assertThat(first.node.engine.status().stall())
                        .contains("reporting that this node is alive fails"));
        assertThat(hanging.ids()).containsExactly("e0");

        first.refuse(null);
        eventually().until(() -> {
            first.clock.advance(Duration.ofSeconds(1));
            return db.count("status = 'PUBLISHED' AND attempts = 0") == 3;
        });
        assertThat(hanging.ids()).containsExactly("e0", "e0", "e1", "e2");
    }

    @Test
    void aNodeThatWakesFromAPauseBeginsNoCallWithTheRowsThatItHad() {
        Member first = inACall(new Member(hanging));
        first.node.stopTicking();
        first.clock.advance(TIMEOUT);
        Member second = new Member(rival).start();
        beat(6, second);
        eventually().until(() -> db.count("status = 'PUBLISHED'") == 3);

        try (TestLog log = new TestLog()) {
            release.countDown();
            eventually().until(() -> log.lines().toString().contains("may soon be taken for dead"));
        }
        first.node.close();

        assertThat(hanging.ids()).containsExactly("e0");
    }

    @Test
    void anOutageOfTheDatabaseMakesNoNodeLookDead() {
        Member first = inACall(new Member(hanging));
        Member second = new Member(rival).start();
        beat(5, second);

        second.refuse("");
        for (int i = 0; i < 10; i++) {
            int refused = second.refusedReports.get();
            eventually().until(() -> {
                second.clock.advance(Duration.ofSeconds(1));
                return second.refusedReports.get() > refused;
            });
        }
        eventually().until(() -> second.node.engine.status().error() != null);
        second.refuse(null);
        beat(5, second);

        assertStillHeldBy(first, second);
    }

    @Test
    void aClockThatIsWrongOrJumpsMakesNoNodeLookDead() {
        Member first = inACall(new Member(hanging));
        Member second = new Member(rival);
        second.clock.advance(Duration.ofSeconds(100));
        second.start();

        beat(8, first, second);
        second.clock.advance(Duration.ofSeconds(60));
        beat(2, second);

        assertStillHeldBy(first, second);
    }

    @Test
    void aNodeIsJudgedByItsOwnTimeOut() {
        Member first = new Member(hanging);
        first.node.nodeTimeout = Duration.ofSeconds(60);
        inACall(first).kill();
        Member second = new Member(rival).start();

        beat(11, second);
        assertStillHeldBy(first, second);
        beat(1, second);

        eventually().until(() -> db.count("status = 'PUBLISHED'") == 3);
    }

    @Test
    void aNodeThatReportsAtTheLastMomentKeepsItsRows() throws SQLException {
        Member first = inACall(new Member(hanging));
        Heartbeats.Beat last = new Heartbeats.Beat(first.name, first.beats(), TIMEOUT);
        beat(1, first);

        try (Heartbeats other = first.node.store().reserveHeartbeats(INTERVAL).orElseThrow()) {
            Instant now = clock.instant();
            assertThat(other.takeOver(last, Set.of(Registry.OUTBOX), now, now.plus(Duration.ofHours(1))))
                    .isZero();
        }
        assertThat(db.column("SELECT node FROM firefly_eda_heartbeats")).containsExactly(first.name);
    }

    @Test
    void rowsWaitForTheirLeaseIfTheirHolderNeverReported() {
        Member first = new Member(hanging);
        first.node.nodeTimeout = TestNode.LEASE;
        assumeReports();
        publish(event("switched-off"));
        first.node.start();
        eventually().until(() -> hanging.calls.size() == 1);
        first.kill();
        publish(event("larafly"), event("earlier-release"), event("dead"));
        Map.of("larafly", "3f2a9c1d", "earlier-release", "7@a-b:1f:1", "dead", "7@a_b:1f:1")
                .forEach((id, token) -> db.update(
                        "UPDATE firefly_eda_outbox SET claimed_by = ?, claimed_until = '2026-10-12 09:35:00' WHERE event_id = ?",
                        token,
                        id));
        db.update("INSERT INTO firefly_eda_heartbeats (node, beat, timeout_seconds) VALUES ('7@a_b:1f', 1, 30)");

        Member second = new Member(rival).start();
        beat(12, second);

        eventually().until(() -> db.count("status = 'PUBLISHED'") == 1);
        assertThat(rival.ids()).containsExactly("dead");
        second.clock.advance(TestNode.LEASE);
        eventually().until(() -> {
            second.clock.advance(Duration.ofSeconds(1));
            return db.count("status = 'PUBLISHED'") == 4;
        });
    }

    private void assumeReports() {
        assumeTrue(target.database != TestDatabase.SQLITE, "No node reports on SQLite");
    }

    /** Starts a node, and returns when it holds three events of a key and hangs in the call for the first. */
    private Member inACall(Member member) {
        member.start();
        publish(events("e", 3, "k"));
        member.node.engine.wake();
        eventually().until(() -> hanging.calls.size() == 1);
        return member;
    }

    /** Lets each of the nodes report so many times. */
    private static void beat(int times, Member... reporters) {
        for (int i = 0; i < times; i++) {
            for (Member member : reporters) {
                long before = member.beats();
                member.clock.advance(INTERVAL);
                eventually().until(() -> member.beats() > before);
            }
        }
    }

    /** The marker shows that the observer has had time to act on what it has seen. */
    private void assertStillHeldBy(Member holder, Member observer) {
        publish(event("marker"));
        eventually().until(() -> {
            observer.node.engine.wake();
            return db.count("event_id = 'marker' AND (status = 'PUBLISHED' OR claimed_by LIKE '" + holder.name + "%')")
                    == 1;
        });
        assertThat(db.column("SELECT claimed_by FROM firefly_eda_outbox WHERE partition_key = 'k'"))
                .hasSize(3)
                .allSatisfy(token -> assertThat(token).startsWith(holder.name));
        assertThat(db.column("SELECT node FROM firefly_eda_heartbeats")).contains(holder.name);
        db.update("DELETE FROM firefly_eda_outbox WHERE event_id = 'marker'");
    }

    /** A node whose statements the test can refuse. */
    private final class Member {
        final TestClock clock = new TestClock();
        final AtomicInteger refusedReports = new AtomicInteger();
        final TestNode node;
        String name;
        private volatile String refused;

        Member(Listener... listeners) {
            node = new TestNode(Connections.watched(db.pool, this::check), target.strategy, clock, listeners);
            node.nodeTimeout = TIMEOUT;
            node.stallAfter = TIMEOUT;
            members.add(this);
        }

        HikariDataSource usePoolOf(int size) {
            HikariDataSource pool = db.newPool(config -> config.setMaximumPoolSize(size));
            pools.add(pool);
            node.dataSource = pool;
            return pool;
        }

        /** Returns after its first report. */
        Member start() {
            assumeReports();
            List<String> others = db.column("SELECT node FROM firefly_eda_heartbeats");
            node.start();
            eventually().until(() -> {
                name = db.column("SELECT node FROM firefly_eda_heartbeats").stream()
                        .filter(each -> !others.contains(each))
                        .findFirst()
                        .orElse(null);
                return name != null;
            });
            return this;
        }

        long beats() {
            return Long.parseLong(db.column("SELECT beat FROM firefly_eda_heartbeats WHERE node = ?", name)
                    .get(0));
        }

        /** From now on, statements that contain this text fail. Null lets all pass. */
        void refuse(String text) {
            refused = text;
        }

        void kill() {
            refuse("");
            node.stopTicking();
        }

        private void check(String sql) throws SQLException {
            String text = refused;
            if (text != null && sql.contains(text)) {
                refusedReports.addAndGet(sql.contains("heartbeats") ? 1 : 0);
                throw new SQLException("Refused by the test", text.isEmpty() ? "08006" : "HY000");
            }
        }
    }
}
