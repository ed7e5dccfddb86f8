package io.outboxee.contract;

import static io.outboxee.OutboxFilter.all;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.outboxee.internal.admin.Retention;
import io.outboxee.internal.config.SchemaMode;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.testing.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is old and finished goes, and nothing else. */
@OnEachDatabase
class RetentionTest extends AdminContract {

    private static final Duration DAY = Duration.ofDays(1);

    @Test
    void aRowsAgeCountsFromWhenItWasPublished() {
        publish(event("old"), event("failed", "k"), event("waiting", "k"), event("late"));
        fail("late", "no good");
        node(Listener.failingOn("failed")).drain();
        clock.advance(DAY);
        admin().replay(id("late"));
        node(Listener.failingOn("failed")).drain();

        assertThat(admin().purgePublished(DAY)).isZero();
        clock.advance(Duration.ofMillis(1));
        assertThat(admin().purgePublished(ChronoUnit.FOREVER.getDuration())).isZero();
        assertThat(admin().purgePublished(DAY)).isOne();

        assertThat(found(all())).containsExactly("late", "waiting", "failed");
        assertThatIllegalArgumentException().isThrownBy(() -> admin().purgePublished(DAY.negated()));
    }

    @Test
    void rowsThatLaraFlyPublishedAgeByItsOwnTimestamp() {
        db.insertAsLaraFly("OrderPlaced", "{}", "{}");
        db.update("UPDATE firefly_eda_outbox SET status = 'PUBLISHED', processed_at = CURRENT_TIMESTAMP");
        clock.advance(Duration.between(clock.instant(), Instant.now()));

        assertThat(admin().purgePublished(DAY)).isZero();
        clock.advance(DAY.multipliedBy(2));
        assertThat(admin().purgePublished(DAY)).isOne();
    }

    @Test
    void nodesThatPurgeAtOnceDeleteEachRowOnce() throws SQLException {
        List<NewRow> rows = events("e", 1100, null);
        publish(rows);
        db.update("UPDATE firefly_eda_outbox SET status = 'PUBLISHED', settled_at = stored_at");
        copyIntoInbox();
        clock.advance(DAY.multipliedBy(2));

        List<CompletableFuture<Long>> nodes = Stream.generate(this::admin)
                .limit(3)
                .map(admin -> CompletableFuture.supplyAsync(
                        () -> admin.purgePublished(DAY) + admin.purgeInbox(DAY), task -> new Thread(task).start()))
                .toList();

        assertThat(nodes.stream().mapToLong(CompletableFuture::join).sum()).isEqualTo(2200);
        assertThat(db.count("1 = 1")).isZero();
        assertThat(inbox()).isEmpty();
    }

    @Test
    void theInboxKeepsWhatIsYoungOrUnfinished() throws SQLException {
        publish(event("published"), event("failed", "k"), event("pending", "k"));
        node(Listener.failingOn("failed")).drain();
        db.insertAsLaraFly("OrderPlaced", "{\"eventId\":\"from-php\",\"occurredAt\":1}", "{}");
        db.insertAsLaraFly("Bare", "[]", "{}");
        String hashed = found(all()).get(0);
        handle("published", "failed", "pending", "from-php", hashed, "from-a-broker", "FAILED");
        clock.advance(DAY.plusMillis(1));
        handle("young");

        assertThat(admin().purgeInbox(DAY)).isEqualTo(3);

        assertThat(inbox()).containsExactlyInAnyOrder("failed", "pending", "from-php", hashed, "young");
    }

    @Test
    void purgingTheInboxReadsLaraFlysTriedRowsAndNotItsBacklog() throws SQLException {
        db.insertAsLaraFly("Waiting", "{}", "{}");
        for (int rows = 1; rows < 4000; rows *= 2) {
            db.update("INSERT INTO firefly_eda_outbox (destination, channel, event_type, payload, headers)"
                    + " SELECT destination, channel, event_type, payload, headers FROM firefly_eda_outbox");
        }
        // An earlier release left these without an event id.
        Map<String, String> tried = Map.of(
                "failed", "status = 'FAILED', attempts = 3",
                "retried", "attempts = 1, claimed_until = '2999-01-01 00:00:00'",
                "crashed", "claimed_by = 'gone', claimed_until = '2001-01-01 00:00:00'");
        tried.forEach((eventId, state) -> {
            db.insertAsLaraFly(eventId, "{\"eventId\":\"" + eventId + "\",\"occurredAt\":1}", "{}");
            db.update("UPDATE firefly_eda_outbox SET " + state + " WHERE event_type = ?", eventId);
        });
        handle("failed", "retried", "crashed", "finished");
        clock.advance(DAY.multipliedBy(2));
        List<String> statements = new ArrayList<>();
        TestNode node = node();
        node.dataSource = Connections.watched(db.pool, statements::add);

        assertThat(admin(node.store(), clock).purgeInbox(DAY)).isOne();

        assertThat(inbox()).containsExactlyInAnyOrderElementsOf(tried.keySet());
        assertThat(statements)
                .filteredOn(sql -> sql.contains("payload") && sql.contains("WHERE id "))
                .as("reads of up to 500 payloads")
                .hasSizeBetween(1, 2);
    }

    @Test
    void noEventGetsAnIdBelowThatOfACopy() {
        TestNode node = node(
                        Listener.named("model"), Listener.failingOn("first").in("mail"))
                .drain();
        publish(event("old"), event("first", "k"), event("last"));
        node.drain();
        long copied = id("first");
        clock.advance(DAY);

        assertThat(admin().purgePublished(Duration.ZERO)).isEqualTo(2);
        if (target.database.isMySqlFamily()) {
            // As a restart of MySQL 5.7 does, this makes the next id the highest in the table plus one.
            db.update("ALTER TABLE firefly_eda_outbox AUTO_INCREMENT = 1");
        }
        publish(event("next"));
        assertThat(id("next")).isGreaterThan(copied);

        admin().discard(copied);
        assertThat(admin().purgePublished(Duration.ZERO))
                .as("with no copy left")
                .isOne();
    }

    @Test
    void moreThanABatchOfEntriesThatStayDoesNotHideTheRest() throws SQLException {
        publish(events("stays", 600, null));
        copyIntoInbox();
        handle("zz-same-moment");
        clock.advance(Duration.ofSeconds(1));
        handle("later");
        clock.advance(DAY.multipliedBy(2));

        assertThat(admin().purgeInbox(DAY)).isEqualTo(2);
        assertThat(inbox()).hasSize(600);
    }

    @Test
    void theInboxKeepsWhatIsUnfinishedOnAnotherConnection() throws SQLException {
        try (Db other = new Db(TestDatabase.SQLITE)) {
            TestNode elsewhere = new TestNode(other.pool, target.strategy, clock);
            elsewhere.schema = SchemaMode.MIGRATE;
            elsewhere.store().prepare();
            elsewhere.store().insert(List.of(event("elsewhere")));
            handle("elsewhere", "nowhere");
            clock.advance(DAY.multipliedBy(2));
            JdbcStore here = node().store();

            here.purgeInbox(clock.instant().minus(DAY), List.of(here, elsewhere.store()), () -> {});

            assertThat(inbox()).containsExactly("elsewhere");
        }
    }

    @Test
    void retentionRunsOneRoundAtATimeAndOutlivesAFailure() throws SQLException {
        publish(event("old"));
        node(Listener.named("a")).drain();
        handle("old");
        clock.advance(DAY.multipliedBy(2));
        AtomicBoolean down = new AtomicBoolean(true);
        TestNode node = node();
        node.dataSource = Connections.watched(db.pool, sql -> {
            if (down.getAndSet(false)) {
                throw new SQLException("connection lost");
            }
        });
        Retention retention = new Retention(admin(node.store(), clock), DAY, null, node.tasks::add);

        retention.tick();
        retention.tick();
        node.runTasks();
        assertThat(found(all())).containsExactly("old");

        retention.tick();
        node.runTasks();
        assertThat(found(all())).isEmpty();
        assertThat(inbox()).containsExactly("old");
    }

    private void handle(String... eventIds) throws SQLException {
        for (String eventId : eventIds) {
            node().store().firstTime("a", eventId);
        }
    }

    private void copyIntoInbox() {
        db.update("INSERT INTO firefly_eda_inbox (subscriber, event_id, processed_at)"
                + " SELECT 'a', event_id, stored_at FROM firefly_eda_outbox");
    }

    private List<String> inbox() {
        return db.column("SELECT event_id FROM firefly_eda_inbox");
    }
}
