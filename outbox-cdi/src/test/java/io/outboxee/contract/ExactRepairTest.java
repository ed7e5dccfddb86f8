package io.outboxee.contract;

import static io.outboxee.OutboxFilter.all;
import static io.outboxee.OutboxFilter.failed;
import static io.outboxee.OutboxRow.Status.PENDING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.outboxee.PermanentFailure;
import io.outboxee.internal.admin.ErrorCause;
import io.outboxee.internal.admin.ErrorGroup;
import io.outboxee.internal.admin.Fate;
import io.outboxee.internal.admin.Finder;
import io.outboxee.internal.admin.Match;
import io.outboxee.internal.admin.Repairer;
import io.outboxee.internal.admin.Repairer.Action;
import io.outboxee.internal.admin.Snapshot;
import io.outboxee.internal.store.admin.IdSpan;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A change takes the rows that were counted or picked, and no others, although the engine goes on between its steps. */
class ExactRepairTest extends SubscriptionContract {

    private final List<Match> changed = new ArrayList<>();

    private static Listener refusing(String id, String prefix) {
        return new Listener(id, "*", event -> {
            if (event.eventId().startsWith(prefix)) {
                throw new PermanentFailure("no good");
            }
        });
    }

    private TestNode nodeWith(Listener listener, boolean subscribed) {
        return (subscribed ? node(Listener.named("model"), listener.in("mail")) : node(listener)).drain();
    }

    /** Each time that it wakes the consumers, they do all that they can. */
    private Repairer repairerBeside(TestNode node) {
        return new Repairer(node.store(), name -> true, node::drain);
    }

    private Snapshot failedNow() throws SQLException {
        Finder finder = admin().finder();
        return finder.snapshot(finder.select(failed(), null));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rowsThatFailAfterTheCountAreNotDiscarded(boolean subscribed) throws SQLException {
        TestNode node = nodeWith(refusing("listener", "bad"), subscribed);
        publish(event("bad-head", "k"), event("bad-behind", "k"), event("bad-replayed"), event("bad-last"));
        node.drain();
        admin().replay(failed().withEventId("bad-replayed"));
        Snapshot counted = Snapshot.parse(failedNow().text());
        publish(event("bad-new"));
        node.drain();

        repairerBeside(node).repair(Action.DISCARD, counted, 9, changed::addAll);

        assertThat(changed).hasSize(2);
        assertThat(found(failed())).containsExactly("bad-new", "bad-replayed", "bad-behind");
    }

    @Test
    void aDeliveryThatFailsAfterItsEventWasCountedIsNotDiscarded() throws SQLException {
        TestNode node =
                node(refusing("a", "bad"), refusing("b", "bad").in("mail")).drain();
        subscriptions().setPaused("mail", true);
        publish(event("bad"));
        node.drain();
        Snapshot counted = failedNow();
        subscriptions().setPaused("mail", false);
        pass(5, node);

        repairerBeside(node).repair(Action.DISCARD, counted, 9, changed::addAll);

        assertThat(copies("subscription, status")).containsExactly("mail FAILED");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBulkDiscardLeavesTheRowsThatItUnblocksAndThatThenFail(boolean subscribed) {
        TestNode node = nodeWith(refusing("listener", "bad"), subscribed);
        publish(event("bad-head", "k"));
        publish(events("filler", Snapshot.BATCH, "other"));
        publish(event("bad-behind", "k"), event("bad-last"));
        db.update("UPDATE firefly_eda_outbox SET status = 'FAILED' WHERE event_id LIKE 'filler%'");
        pass(5, node);

        assertThat(admin(node.store(), clock, name -> true, node::drain).discard(failed()))
                .isEqualTo(Snapshot.BATCH + 2);

        assertThat(found(failed())).containsExactly("bad-behind");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noRowOfABlockedKeyIsDeliveredWhileAllAreDiscarded(boolean subscribed) {
        Listener listener = refusing("listener", "bad");
        TestNode node = nodeWith(listener, subscribed);
        publish(event("bad", "k"));
        publish(events("behind", Snapshot.BATCH + 5, "k"));
        node.drain();
        List<Long> ids = db.column("SELECT id FROM firefly_eda_outbox ORDER BY id").stream()
                .map(Long::valueOf)
                .toList();

        assertThat(admin(node.store(), clock, name -> true, node::drain).discardAll(ids))
                .isEqualTo(ids.size());

        assertThat(listener.ids()).containsExactly("bad");
        assertThat(found(all().withStatus(PENDING))).isEmpty();
    }

    @Test
    void aPickedEventIsNotDeliveredWhereItWaitedBehindAnother() {
        Listener mail = refusing("mail", "first").in("mail");
        Listener audit = refusing("audit", "second").in("audit");
        TestNode node = node(mail, audit).drain();
        publish(event("first", "k"), event("second", "k"), event("third", "k"), event("kept", "k"));
        node.drain();
        List<Long> ids = Stream.of("first", "second", "third").map(this::id).toList();

        assertThat(admin(node.store(), clock, name -> true, node::drain).discardAll(ids))
                .isEqualTo(3);

        assertThat(mail.ids()).containsExactly("first", "kept");
        assertThat(audit.ids()).containsExactly("first", "second", "kept");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatBecameOfReplayedRowsCanBeAsked(boolean subscribed) throws SQLException {
        List<String> broken = new ArrayList<>(List.of("mended", "hopeless"));
        TestNode node = nodeWith(
                Listener.doing(event -> {
                    if (broken.contains(event.eventId())) {
                        throw new PermanentFailure("no good");
                    }
                }),
                subscribed);
        publish(event("mended"), event("hopeless"));
        node.drain();
        broken.remove("mended");
        Repairer repairer = admin().repairer();

        repairer.repair(Action.REPLAY, failedNow(), 1, changed::addAll);

        assertThat(repairer.fates(changed)).isEqualTo(Map.of(Fate.WAITING, 2L));
        node.drain();
        assertThat(repairer.fates(changed)).isEqualTo(Map.of(Fate.FINISHED, 1L, Fate.FAILED, 1L));
        admin().discard(failed());
        assertThat(repairer.fates(changed))
                .isEqualTo(Map.of(Fate.FINISHED, 1L, subscribed ? Fate.DISCARDED : Fate.GONE, 1L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void errorsAreGroupedByWhereTheyWereThrownAndOneVariantCanBeReplayed(boolean subscribed) throws SQLException {
        TestNode node = nodeWith(
                Listener.doing(event -> {
                    if (event.eventId().contains("@")) {
                        throw new IOException("no mailbox " + event.eventId());
                    }
                    throw new IOException("HTTP " + event.eventId());
                }),
                subscribed);
        publish(Stream.of("ann@example.org", "bob@example.org", "503 for 1", "503 for 2", "422 for 3")
                .map(Contract::event)
                .toList());
        node.drain();
        Finder finder = admin().finder();

        List<ErrorGroup> groups =
                finder.errors(IdSpan.newestFirst(all()), windows -> windows < 1).found();

        assertThat(groups).extracting(ErrorGroup::count).containsExactly(3L, 2L);
        assertThat(groups.get(0).shared().thrownAt()).startsWith(getClass().getName());
        assertThat(groups.get(0).shared().subscription()).isEqualTo(subscribed ? "mail" : "");
        assertThat(groups.get(0).messages().keySet())
                .extracting(ErrorCause::message)
                .containsExactlyInAnyOrder("HTTP 503 for 1", "HTTP 503 for 2", "HTTP 422 for 3");
        ErrorCause shared = groups.get(0).shared();
        String busy = new ErrorCause(
                        shared.subscription(),
                        shared.subscriber(),
                        shared.exception(),
                        shared.thrownAt(),
                        "HTTP 503 for 9")
                .variantId(new TreeMap<>(Map.of(6, Set.of())));
        admin().repairer().repair(Action.REPLAY, finder.snapshot(finder.select(failed(), busy)), 1, changed::addAll);
        assertThat(found(all().withStatus(PENDING))).containsExactly("503 for 2", "503 for 1");
    }

    @Test
    void aSnapshotThatWasCutShortIsRefused() throws SQLException {
        publish(events("e", 3, null));
        fail("e%", "no good");
        String batch = failedNow().text();

        assertThat(Snapshot.unpack(batch)).extracting(Match::id).containsExactly(id("e0"), id("e1"), id("e2"));
        for (int length = 0; length < batch.length(); length++) {
            String cut = batch.substring(0, length);
            assertThatIllegalArgumentException().isThrownBy(() -> Snapshot.unpack(cut));
        }
    }
}
