package io.outboxee.contract;

import static io.outboxee.OutboxFilter.all;
import static io.outboxee.OutboxFilter.failed;
import static io.outboxee.OutboxRow.Status.FAILED;
import static io.outboxee.OutboxRow.Status.PENDING;
import static io.outboxee.OutboxRow.Status.PUBLISHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.EventEnvelope;
import io.outboxee.OutboxAdmin;
import io.outboxee.OutboxCounts;
import io.outboxee.OutboxFilter;
import io.outboxee.OutboxRow;
import io.outboxee.SubscriptionInfo;
import io.outboxee.Subscriptions;
import io.outboxee.internal.admin.ErrorGroup;
import io.outboxee.internal.admin.Finder;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.store.admin.BlockedKey;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.admin.Search;
import io.outboxee.internal.store.admin.Selection;
import io.outboxee.testing.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With several subscriptions, operators see one row for each event, in its worst state. */
@OnEachDatabase
class SubscriptionSearchTest extends SubscriptionContract {
    private final AtomicBoolean broken = new AtomicBoolean(true);
    private final Listener model = Listener.named("model");
    private final Listener log = Listener.named("log").in("mail");
    private final Listener mail = failingOn("mail", "smtp is 100% down");
    private final Listener audit = failingOn("audit", "disk_full [c:\\]!");

    private Listener failingOn(String name, String error) {
        return new Listener(name, "*", event -> {
                    if (broken.get() && event.eventId().contains(name)) {
                        throw new IllegalStateException(error);
                    }
                })
                .in(name);
    }

    /** One event that all have, one that fails twice, one that fails in mail, and one that waits behind that. */
    private TestNode mixed() {
        TestNode node = node(model, log, mail, audit).drain();
        publish(event("good"), event("mail+audit"), event("mail", "k"), event("behind", "k"));
        return node.drain();
    }

    private List<Long> counts() {
        OutboxCounts counts = admin().counts();
        return List.of(counts.pending(), counts.failed(), counts.published());
    }

    @Test
    void eachEventShowsOnceInItsWorstStateEvenAfterItsRowIsPurged() {
        mixed();
        List<Tuple> unfinished = List.of(
                tuple(id("behind"), "behind", PENDING),
                tuple(id("mail"), "mail", FAILED),
                tuple(id("mail+audit"), "mail+audit", FAILED));
        assertThat(found(all())).containsExactly("behind", "mail", "mail+audit", "good");
        assertThat(found(all().withStatus(PUBLISHED))).containsExactly("good");
        assertThat(counts()).containsExactly(1L, 2L, 1L);

        clock.advance(Duration.ofSeconds(5));
        assertThat(admin().purgePublished(Duration.ZERO)).as("all but the last").isEqualTo(3);

        assertThat(admin().find(all(), 10))
                .extracting(OutboxRow::id, OutboxRow::eventId, OutboxRow::status)
                .isEqualTo(unfinished);
        assertThat(counts()).containsExactly(1L, 2L, 0L);
        assertThat(admin().counts().oldestPending()).hasSeconds(5);
        assertThat(found(all().withPartitionKey("k"))).containsExactly("behind", "mail");
        assertThat(found(all().withEventId("mail"))).containsExactly("mail");
        assertThat(found(failed().withSubscription("audit"))).containsExactly("mail+audit");
        assertThat(admin().replay(all())).isEqualTo(2);
    }

    @Test
    void aSubscriptionsViewTellsWhetherItHasHadAnEvent() {
        mixed();
        clock.advance(Duration.ofSeconds(1));
        node(model, log, mail, audit, Listener.named("late").in("late")).drain();
        OutboxFilter ofKey = all().withPartitionKey("k");

        assertThat(admin().find(ofKey.withSubscription("audit"), 10))
                .extracting(OutboxRow::eventId, OutboxRow::status, OutboxRow::deliveredTo)
                .containsExactly(
                        tuple("behind", PUBLISHED, List.of("audit")), tuple("mail", PUBLISHED, List.of("audit")));
        assertThat(admin().find(ofKey.withSubscription("mail"), 10))
                .extracting(OutboxRow::status)
                .containsExactly(PENDING, FAILED);
        assertThat(found(all().withSubscription("mail").withStatus(PUBLISHED))).containsExactly("good");
        assertThat(admin().find(ofKey.withSubscription("late"), 10))
                .extracting(OutboxRow::deliveredTo)
                .containsExactly(List.of(), List.of());
    }

    @Test
    void aCopyThatIsDeliveredDuringItsDiscardIsNotMarkedAsDiscarded() throws SQLException {
        assumeTrue(target.database == TestDatabase.POSTGRESQL, "Others may lock a row that they pass over");
        TestNode node = node(model, log).drain();
        subscriptions().setPaused("mail", true);
        node.engine.refresh();
        publish(event("raced"));
        node.drain();
        db.update("UPDATE firefly_eda_deliveries SET claimed_by = 'other', claimed_until = '2999-01-01 00:00:00'");
        AtomicBoolean passedOver = new AtomicBoolean();
        TestNode operator = node();
        operator.dataSource = Connections.watched(db.pool, sql -> {
            if (sql.startsWith("DELETE")) {
                db.update("DELETE FROM firefly_eda_deliveries");
            } else if (passedOver.getAndSet(sql.contains("UPDATE") && sql.contains("deliveries"))) {
                db.update("UPDATE firefly_eda_deliveries SET claimed_by = NULL, claimed_until = NULL");
            }
        });

        assertThat(admin(operator.store(), clock)
                        .discard(Long.parseLong(row("raced", "id").get(0))))
                .isFalse();
        assertThat(row("raced", "discarded_from")).containsOnlyNulls();
    }

    /** Before each statement of a search in turn, the events are copied, or finished by one of their two subscriptions. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPageIsFullWhateverFinishesDuringTheSearch(boolean copiedBefore) throws SQLException {
        assumeTrue(target.database != TestDatabase.SQLITE, "The search holds the pool's only connection");
        TestNode node = node(model, log).drain();
        subscriptions().setPaused("mail", true);
        AtomicInteger statementsLeft = new AtomicInteger();
        TestNode reader = node();
        reader.dataSource = Connections.watched(db.pool, sql -> {
            if (sql.contains("firefly_eda_") && statementsLeft.decrementAndGet() == 0) {
                subscriptions().setPaused("default", false);
                node.engine.refresh();
                node.drain();
            }
        });
        OutboxAdmin admin = admin(reader.store(), clock);
        admin.counts();

        for (int round = 1; statementsLeft.get() <= 0; round++) {
            subscriptions().setPaused("default", copiedBefore);
            publish(event(round + "a"), event(round + "b"));
            if (copiedBefore) {
                node.drain();
            }
            statementsLeft.set(round);

            assertThat(admin.find(all().withStatus(PENDING), 2))
                    .extracting(OutboxRow::eventId, OutboxRow::status)
                    .containsExactly(tuple(round + "b", PENDING), tuple(round + "a", PENDING));
        }
    }

    @Test
    void anEventThatWaitsForTwoListenersOfASubscriptionCountsOnce() {
        node(log, mail, Listener.named("print").in("mail")).drain();
        TestNode without = node(log).drain();
        publish(event("first"), event("second"));
        without.drain();
        db.update("UPDATE firefly_eda_deliveries SET status = 'FAILED' WHERE id = "
                + copies("id").get(0));

        assertThat(copies("id")).hasSize(4);
        assertThat(subscriptionsOf(without).list())
                .extracting(SubscriptionInfo::name, SubscriptionInfo::pending, SubscriptionInfo::failed)
                .containsExactly(tuple("mail", 1L, 1L));
    }

    @Test
    void aReplayCallsOnlyTheListenersThatLackTheEvent() {
        TestNode node = mixed();
        Stream.of(model, log, mail, audit).forEach(listener -> listener.calls.clear());
        broken.set(false);

        assertThat(admin().replay(all().withSubscription("audit"))).isOne();
        assertThat(admin().replay(id("behind"))).isFalse();
        assertThat(admin().replay(id("mail"))).isTrue();
        node.drain();

        assertThat(model.ids()).isEmpty();
        assertThat(log.ids()).containsExactly("behind");
        assertThat(mail.ids()).containsExactly("mail", "behind");
        assertThat(audit.ids()).containsExactly("mail+audit");
        assertThat(copies("subscription, event_id, status")).containsExactly("mail mail+audit FAILED");
    }

    @Test
    void aDiscardTakesOnlyTheDeliveriesInTheWorstStateAndFreesTheirKeys() throws SQLException {
        TestNode node = node(model, mail).drain();
        subscriptions().setPaused("default", true);
        publish(event("mail", "k"), event("behind", "k"));
        node.drain();

        assertThat(admin().discard(all().withStatus(PUBLISHED))).isZero();
        assertThat(admin().discard(all().withStatus(PENDING).withEventId("mail")))
                .isZero();
        assertThat(admin().discard(id("mail"))).isTrue();
        node.drain();

        assertThat(mail.ids()).endsWith("behind");
        assertThat(copies("subscription, event_id")).containsExactly("default mail", "default behind");
        assertThat(db.count("status = 'PUBLISHED'")).isEqualTo(2);
    }

    @Test
    void aDiscardFollowsTheOrderingOfItsOwnSubscription() {
        mixed();
        // As under ordering.on-failure=continue, where only a pending row holds up its key.
        db.update("UPDATE firefly_eda_deliveries SET partition_key = 'k' WHERE subscription = 'mail'");

        assertThat(copies("event_id, claimed_until")).anyMatch(copy -> copy.startsWith("behind 9999"));

        admin(node().store(), clock, name -> !name.equals("mail")).discard(id("mail"));

        assertThat(db.rows("SELECT event_id FROM firefly_eda_deliveries WHERE claimed_until > '9000-01-01 00:00:00'"))
                .isEmpty();
        assertThat(copies("event_id")).containsExactly("mail+audit", "mail+audit", "behind");
    }

    @Test
    void anEqualOutboxIdAloneIsNotTheSameEvent() {
        mixed();
        db.update("UPDATE firefly_eda_outbox SET event_id = 'reuser' WHERE event_id = 'mail'");
        long id = id("reuser");

        assertThat(found(all())).contains("mail", "reuser");
        assertThat(counts()).containsExactly(1L, 2L, 2L);
        assertThat(admin().event(id).orElseThrow().eventId()).isEqualTo("mail");
        assertThat(admin().discard(all().withStatus(PUBLISHED))).isEqualTo(2);
        assertThat(found(failed())).containsExactly("mail", "mail+audit");
    }

    @Test
    void aBackfilledCopyIsFoundUnderItsOutboxIdWithItsLargePayload() throws SQLException {
        String large = "[\"" + "x".repeat(20_000) + "\"]";
        publish(new NewRow("mail", "big", "d", large, Map.of(), null, null, false));
        node(model).drain();
        TestNode node = node(model, mail).drain();
        subscriptionsOf(node).backfill("mail", Instant.EPOCH);
        node.drain();
        long id = id("mail");
        db.update("DELETE FROM firefly_eda_outbox");

        assertThat(admin().event(id).orElseThrow())
                .returns(large, EventEnvelope::payload)
                .returns("mail", EventEnvelope::subscription);
        assertThat(admin().discard(failed())).isOne();
        assertThat(admin().event(id)).isEmpty();
    }

    @Test
    void errorTextIsNoPatternAndPicksTheDeliveryThatHasIt() {
        mixed();
        publish(event("shared"));
        fail("shared", "100 per cent DOWN");

        assertThat(found(all().withErrorContaining("100%"))).containsExactly("mail", "mail+audit");
        assertThat(found(all().withErrorContaining("Down"))).containsExactly("shared", "mail", "mail+audit");
        assertThat(found(all().withErrorContaining("smtp_is"))).isEmpty();
        assertThat(admin().discard(failed().withErrorContaining("_full [c:\\]!")))
                .isOne();
        assertThat(copies("subscription")).containsOnly("mail").hasSize(3);
    }

    @Test
    void theCauseIsMatchedExactlyInRowsAndCopies() {
        publish(causedBy("a", "é\"%"), causedBy("b", "é\"%1"), causedBy("c", "É\"%"), causedBy("mail", "é\"%"));
        assertThat(found(all().withCausedBy("é\"%"))).containsExactly("mail", "a");
        db.update("DELETE FROM firefly_eda_outbox");
        TestNode node = node(model, mail).drain();
        publish(causedBy("mail1", "x"), causedBy("mail2", "xx"));
        node.drain();

        assertThat(found(failed().withCausedBy("x"))).containsExactly("mail1");
    }

    private static NewRow causedBy(String id, String cause) {
        return new NewRow(id, "t", "d", "{}", Map.of(NewRow.CAUSATION_HEADER, cause), null, null, false);
    }

    @Test
    void withOneSubscriptionTheOutboxIsItsOwn() {
        TestNode node = node(mail).drain();
        publish(event("e"));
        assertThat(found(all().withSubscription("mail"))).containsExactly("e");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> found(all().withSubscription("mial")))
                .withMessageContainingAll("\"mial\"", "\"mail\"");
        node.drain();
        assertThat(found(all().withSubscription("mail").withStatus(PUBLISHED))).containsExactly("e");
    }

    @Test
    void aSharedRowIsPendingForAllThatWantItAndNoneOfThemAloneCanDiscardIt() {
        TestNode node = node(
                        new Listener("model", "thing.*", event -> {}),
                        mail,
                        new Listener("bills", "bill.*", event -> {}).in("bills"))
                .drain();
        publish(event("shared"), new NewRow("only-mail", "letter", "d", "{}", Map.of(), null, null, false));

        assertThat(subscriptionsOf(node).list())
                .extracting(SubscriptionInfo::name, SubscriptionInfo::pending)
                .containsExactly(tuple("bills", 0L), tuple("default", 1L), tuple("mail", 2L));
        assertThat(counts()).containsExactly(2L, 0L, 0L);
        assertThat(found(all().withSubscription("mail"))).containsExactly("only-mail", "shared");
        assertThat(found(all().withSubscription("default"))).containsExactly("shared");
        assertThat(found(all().withSubscription("bills"))).isEmpty();

        assertThat(admin().discard(all().withStatus(PENDING).withSubscription("mail")))
                .isOne();
        assertThat(found(all())).containsExactly("shared");
    }

    /** The listener {@code mail} fails on the first of three events of a key, all of which it missed while it was away. */
    private TestNode withCopiesInAListenersOwnQueue() {
        TestNode both = node(log, mail).drain();
        TestNode without = node(log).drain();
        publish(event("mail", "k"), event("second", "k"), event("third", "k"));
        without.drain();
        pass(5, both);
        assertThat(copies("subscription")).hasSize(3).allMatch(queue -> queue.startsWith("listener-"));
        return both;
    }

    @Test
    void theCopiesInAListenersOwnQueueAreThoseOfItsSubscription() throws SQLException {
        TestNode node = withCopiesInAListenersOwnQueue();
        publish(event("in-the-outbox"));
        Finder finder = admin().finder();
        List<ErrorGroup> groups =
                finder.errors(IdSpan.newestFirst(all()), windows -> windows < 1).found();

        assertThat(subscriptionsOf(node).list())
                .extracting(SubscriptionInfo::name, SubscriptionInfo::pending, SubscriptionInfo::failed)
                .containsExactly(tuple("mail", 3L, 1L));
        assertThat(found(all().withStatus(PENDING).withSubscription("mail")))
                .containsExactly("in-the-outbox", "third", "second");
        assertThat(found(failed().withSubscription("mail").withPartitionKey("k")))
                .containsExactly("mail");
        assertThat(admin().event(id("mail")).orElseThrow().subscription()).isEqualTo("mail");
        assertThat(groups).extracting(group -> group.shared().subscription()).containsExactly("mail");
        assertThat(finder.page(finder.select(failed(), groups.get(0).cause()), 10, 1)
                        .found())
                .hasSize(1);
        assertThat(finder.blockedKeys(10, "mail"::equals))
                .extracting(BlockedKey::key, BlockedKey::waiting)
                .containsExactly(tuple("k", 2L));
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        found(all().withSubscription(copies("subscription").get(0))));
    }

    @Test
    void aDiscardInAListenersOwnQueueFollowsTheOrderingOfItsSubscription() {
        TestNode node = withCopiesInAListenersOwnQueue();
        OutboxAdmin admin = admin(node.store(), clock, "mail"::equals);

        assertThat(admin.discard(id("second"))).isTrue();
        assertThat(copies("event_id, claimed_until").get(1)).as("still parked").startsWith("third 9999");

        assertThat(admin.discard(failed().withSubscription("mail"))).isOne();
        node.drain();
        assertThat(firstDeliveries(mail)).containsExactly("mail", "third");
    }

    @Test
    void theCopiesOfAListenerThatIsNoLongerRegisteredStayInSight() {
        withCopiesInAListenersOwnQueue();
        db.update("DELETE FROM firefly_eda_subscriptions");
        Subscriptions subscriptions = subscriptionsOf(node().drain());

        assertThat(subscriptions.list()).extracting(SubscriptionInfo::name).containsExactly("removed-listeners");
        assertThat(found(failed().withSubscription("removed-listeners"))).containsExactly("mail");
        assertThat(subscriptions.remove("removed-listeners")).isEqualTo(3);
    }

    @Test
    void theConsoleSeesErrorsAndBlockedKeysOfCopies() throws SQLException {
        mixed();
        Finder finder = admin().finder();

        List<ErrorGroup> groups =
                finder.errors(IdSpan.newestFirst(all()), windows -> windows < 1).found();
        List<BlockedKey> keys = finder.blockedKeys(10, name -> true);

        assertThat(groups)
                .extracting(
                        ErrorGroup::count,
                        group -> group.newest().id(),
                        group -> group.shared().subscription())
                .containsExactly(tuple(2L, id("mail"), "mail"), tuple(1L, id("mail+audit"), "audit"));
        assertThat(finder.page(finder.select(failed(), groups.get(1).cause()), 10, 1)
                        .found())
                .singleElement()
                .satisfies(row -> assertThat(row.error()).contains("disk_full"));
        assertThat(keys).extracting(BlockedKey::key, BlockedKey::waiting).containsExactly(tuple("k", 1L));
        assertThat(finder.rows(List.of(keys.get(0).blocker())).values())
                .extracting(RowState::id)
                .containsExactly(id("mail"));
        assertThat(finder.blockedKeys(10, name -> !name.equals("mail"))).isEmpty();
    }

    @Test
    void aSearchGoesThroughManyCopiesAWindowAtATime() throws SQLException {
        TestNode node = node(model, mail, audit).drain();
        for (String name : List.of("default", "mail", "audit")) {
            subscriptions().setPaused(name, true);
        }
        // Three copies each, so that a window ends inside an event.
        int count = Search.WINDOW / 3 + 40;
        publish(new NewRow("rare", "rare", "d", "{}", Map.of(), null, null, false));
        publish(events("e", count, null));
        node.drain();
        Finder finder = admin().finder();
        Selection pending = finder.select(all().withStatus(PENDING), null);
        Selection rare = finder.select(all().withStatus(PENDING).withEventType("rare"), null);

        assertThat(finder.count(pending, IdSpan.oldestFirst(all())).count()).isEqualTo(count + 1);
        assertThat(finder.page(rare, 10, 1).found()).isEmpty();
        assertThat(finder.page(rare, 10, 2).found()).extracting(RowState::id).containsExactly(id("rare"));
        assertThat(admin().discard(all().withStatus(PENDING))).isEqualTo(count + 1);
        assertThat(copies("id")).isEmpty();
    }

    @Test
    void anInboxEntryStaysWhileAnyCopyOfItsEventIsUnfinished() throws SQLException {
        mixed();
        for (String eventId : List.of("good", "mail", "behind")) {
            node().store().firstTime("log", eventId);
        }
        clock.advance(Duration.ofDays(1));
        admin().purgePublished(Duration.ZERO);

        assertThat(admin().purgeInbox(Duration.ZERO)).isOne();

        assertThat(db.rows("SELECT event_id FROM firefly_eda_inbox"))
                .containsExactlyInAnyOrder(List.of("mail"), List.of("behind"));
    }
}
