package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import io.outboxee.OutboxFilter;
import io.outboxee.OutboxRow;
import io.outboxee.RetryLater;
import io.outboxee.SubscriptionInfo;
import io.outboxee.internal.admin.SubscriptionAdmin;
import io.outboxee.internal.config.SchemaMode;
import io.outboxee.internal.row.NewRow;
import io.outboxee.testing.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a rebuild reads and writes, on each database. */
@OnEachDatabase
class RebuildTest extends SubscriptionContract {

    private final Projection model = new Projection();
    private final Listener mail = Listener.named("mail").in("mail");
    private final AtomicBoolean broken = new AtomicBoolean();

    private Listener idempotent(String id) {
        return model.idempotent(id, "*", node().store());
    }

    private static NewRow ofType(String id, String type) {
        return new NewRow(id, type, "things", "{}", Map.of(), "k", null, false);
    }

    private static TestNode stopped(TestNode node) {
        // With tasks still queued, the stop would wait for them in real time.
        node.drain().engine.stop(Duration.ZERO);
        return node;
    }

    @Test
    void idempotentListenersSkipABackfillButHearARebuild() {
        TestNode node = model.on(node(idempotent("view"), mail)).drain();
        publish(events("e", 3, "k"));
        node.drain();
        SubscriptionAdmin subscriptions = (SubscriptionAdmin) subscriptionsOf(node);
        db.update("DELETE FROM firefly_eda_inbox WHERE event_id = 'e1'");
        subscriptions.pause("search");
        assertThat(subscriptions.backfillAndCount("search", Instant.EPOCH))
                .isEqualTo(new SubscriptionAdmin.Backfilled(1, 2));
        publish(event("waiting", "k"));
        node.drain();

        assertThat(subscriptions.rebuild("search")).isEqualTo(4);
        assertThat(subscriptions.list())
                .extracting(SubscriptionInfo::name, SubscriptionInfo::rebuildable, SubscriptionInfo::pending)
                .containsExactly(tuple("mail", false, 0L), tuple("search", true, 4L));
        subscriptions.resume("search");
        node.drain();

        assertThat(model.heard).containsExactly("e0", "e1", "e2", "waiting");
        assertThat(mail.ids()).containsExactly("e0", "e1", "e2", "waiting");
    }

    @Test
    void eventsThatWaitForAListenerUnderItsOldIdComeOnce() {
        TestNode old = node(idempotent("old"), mail).drain();
        publish(events("e", 3, "k"));
        stopped(old);
        TestNode other = node(mail).drain();
        publish(events("between", 2, "k"));
        other.drain();
        TestNode node = model.on(node(idempotent("new"), mail)).drain();

        assertThat(subscriptionsOf(node).rebuild("search")).isEqualTo(5);
        pass(20, node, other);

        assertThat(model.heard).containsExactly("e0", "e1", "e2", "between0", "between1");
        assertThat(copies("event_id")).isEmpty();
    }

    @Test
    void aTypeThatItOnceHeardMustBeReadOrIgnored() {
        TestNode old = node(model.listener("v1", "order.v1")).drain();
        publish(ofType("first", "order.v1"), ofType("never-heard", "other"));
        stopped(old);
        clock.advance(Duration.ofSeconds(1));
        Instant since = clock.instant();
        TestNode node = model.on(node(model.listener("v2", "order.v2")));
        pass(15, node);
        publish(ofType("second", "order.v2"));
        node.drain();

        assertThatIllegalStateException()
                .isThrownBy(() -> subscriptionsOf(node).rebuild("search"))
                .withMessageContainingAll("once heard \"order.v1\",", "@Upcast", "ignoring");
        assertThat(model.heard).containsExactly("first", "second");
        assertThat(subscriptionsOf(node).rebuild("search", since)).isOne();

        TestNode ignoring = model.on(node(model.listener("v2", "order.v2")), "order.v1");
        assertThat(subscriptionsOf(ignoring.drain()).rebuild("search")).isOne();

        stopped(node);
        stopped(ignoring);
        TestNode reading = model.on(node(model.listener("v2", "order.v?"))).drain();
        assertThat(subscriptionsOf(reading).rebuild("search")).isEqualTo(2);
        reading.drain();
        assertThat(model.heard).containsExactly("first", "second");
    }

    @Test
    void whatWasDiscardedFromASubscriptionStaysAwayFromItAlone() {
        broken.set(true);
        Listener failing = failingWhile(broken, "view").in("search");
        TestNode node = model.on(node(failing, mail)).drain();
        publish(event("poison"));
        pass(5, node);
        assertThat(admin().discard(id("poison"))).isTrue();
        broken.set(false);
        publish(event("good"));
        node.drain();
        failing.calls.clear();
        mail.calls.clear();

        assertThat(subscriptionsOf(node).rebuild("search")).isOne();
        node.drain();
        assertThat(subscriptionsOf(node).backfill("search", Instant.EPOCH)).isOne();
        assertThat(subscriptionsOf(node).backfill("mail", Instant.EPOCH)).isEqualTo(2);
        node.drain();

        assertThat(failing.ids()).containsExactly("good", "good");
        assertThat(mail.ids()).containsExactlyInAnyOrder("poison", "good");
        assertThat(admin().find(OutboxFilter.all(), 10))
                .extracting(OutboxRow::eventId, OutboxRow::discardedFrom)
                .containsExactly(tuple("good", List.of()), tuple("poison", List.of("search")));
    }

    @ParameterizedTest(name = "beside another subscription: {0}")
    @ValueSource(booleans = {false, true})
    void aListenerForgetsThatItWasDoneWithAnEventThatWaitsForAnother(boolean shared) {
        Listener slow = new Listener("slow", "*", event -> {
                    if (broken.getAndSet(false)) {
                        throw new RetryLater(Duration.ofSeconds(10));
                    }
                })
                .in("search");
        Listener view = model.listener("view", "*");
        TestNode node = model.on(shared ? node(view, slow, mail) : node(view, slow));
        publish(event("first", "k"));
        node.drain();
        broken.set(true);
        publish(event("second", "k"), event("third", "k"));
        assertThat(node.drain().engine.status().error()).isNull();
        assertThat(model.heard).containsExactly("first", "second");

        subscriptionsOf(node).rebuild("search");
        pass(15, node);

        assertThat(model.heard).containsExactly("first", "second", "third");
    }

    @Test
    void retentionWaitsForARebuildAndThenTheWholeHistoryIsRefused() throws SQLException {
        TestNode node = model.on(node(model.listener("view", "*"), mail)).drain();
        Instant stored = clock.instant();
        publish(events("old", 2, "k"));
        node.drain();
        clock.advance(Duration.ofHours(1));
        node.drain().engine.rebuilds().begin("search", null, clock.instant());
        assertThat(admin().purgePublished(Duration.ofMinutes(1))).isZero();
        assertThat(subscriptionsOf(node).rebuild("search")).isEqualTo(2);
        publish(event("new", "k"));
        node.drain();
        subscriptionsOf(node).pause("search");
        subscriptionsOf(node).backfill("search", Instant.EPOCH);
        assertThat(admin().purgePublished(Duration.ofMinutes(1))).isEqualTo(2);

        assertThatIllegalStateException()
                .isThrownBy(() -> subscriptionsOf(node).rebuild("search"))
                .withMessageContainingAll("retention has removed", stored.toString(), "rebuild(name, since)");
        assertThat(model.clearings).hasValue(1);

        // The purged events still wait in copies.
        assertThat(subscriptionsOf(node).rebuild("search", Instant.EPOCH)).isEqualTo(3);
        subscriptionsOf(node).resume("search");
        node.drain();
        assertThat(model.heard).containsExactly("old0", "old1", "new");
    }

    @Test
    void aTableFromBeforeTheMarkIsJudgedByItsIds() throws SQLException {
        try (Db own = new Db(target.database)) {
            TestNode node = new TestNode(own.pool, target.strategy, clock);
            node.schema = SchemaMode.MIGRATE;
            node.store().prepare();
            assertThat(isJudgedPurged(own, node)).as("a new table").isFalse();
            node.store().insert(events("e", 3, null));
            own.update("UPDATE firefly_eda_outbox SET status = 'PUBLISHED' WHERE event_id <> 'e0'");
            assertThat(isJudgedPurged(own, node)).as("with every id").isFalse();
            own.update("DELETE FROM firefly_eda_outbox WHERE event_id = 'e1'");
            assertThat(isJudgedPurged(own, node)).as("purged behind an old row").isTrue();
            own.update("DELETE FROM firefly_eda_outbox");
            if (target.database.isMySqlFamily()) {
                // MySQL 8 has cached the counter that the first look read.
                own.execute("ANALYZE TABLE firefly_eda_outbox");
            }
            assertThat(isJudgedPurged(own, node)).as("emptied").isEqualTo(target.database != TestDatabase.H2);
        }
    }

    private static boolean isJudgedPurged(Db own, TestNode node) throws SQLException {
        own.update("DELETE FROM firefly_eda_history");
        return node.store().subscriptions().purgedUntil().isPresent();
    }
}
