package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.PermanentFailure;
import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.consume.order.Settled;
import io.outboxee.internal.consume.order.Settlements;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.ClaimRange;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.Settlement;
import io.outboxee.internal.store.memory.MemoryStore;
import io.outboxee.internal.subscription.Backfills;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.testing.TestClock;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Histories that have broken a guarantee, and are too rare to leave to the seeds of {@link HistoriesTest}. */
class RareHistoriesTest {
    private final TestClock clock = new TestClock();
    private final MemoryStore store = MemoryStore.likeATable(clock);

    @Test
    void aListenerThatIsAddedDuringAClaimHearsTheRowsThatItTakesAlong() {
        Listener added = Listener.named("added");
        TestNode old = node(Listener.named("old"));
        TestNode newer = node(Listener.named("old"), added);
        old.ownStore = GuardedStore.of(store, false, operation -> {
            if (operation.equals("firstRows") && newer.engine == null) {
                newer.poke();
                store.append(List.of(Contract.event("second", "k")));
            }
        });
        store.append(List.of(Contract.event("first", "k")));

        old.drain();
        newer.drain();

        assertThat(added.ids()).contains("second");
    }

    @Test
    void aSlowClaimSeesTheCopyThatTheKeysLastHolderMadeForAMovedListener() throws SQLException {
        Listener moving = Listener.named("moving");
        TestNode newer = node(Listener.named("other"), moving.in("mail"));
        TestNode slow = node(Listener.named("other"), moving);
        slow.ownStore = GuardedStore.of(store, false, operation -> {
            if (operation.equals("adoptedUpTo") && newer.engine == null) {
                newer.poke();
                store.subscriptions().setPaused("mail", true);
                Copy copy = new Copy(1, "mail", DeliveryNote.forListeners(List.of("moving")));
                Settlements.write(
                        store.table(Registry.OUTBOX),
                        List.of(new Settlement(1, "k", "holder", Change.PUBLISH, List.of(copy))),
                        clock.instant());
            }
        });
        slow.drain();
        store.append(List.of(Contract.event("first", "k")));
        claim("holder", 1);
        store.append(List.of(Contract.event("second", "k")));

        slow.stepUntil(() -> newer.engine != null);
        // The workers get their turn before the node next polls the registry.
        Collections.reverse(slow.tasks);
        slow.drain();
        store.subscriptions().setPaused("mail", false);
        newer.run(Duration.ofSeconds(2), clock);

        assertThat(moving.ids()).containsExactly("first", "second");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 60})
    void aNodeWhoseRegistrationGaveNoAnswerDoesNotCountAsLaterThanACanary(int secondsCutOff) {
        Listener staying = Listener.named("staying");
        TestNode old = node(staying);
        AtomicInteger gapsAroundSaves = new AtomicInteger();
        old.ownStore = GuardedStore.of(store, false, operation -> {
            if (operation.equals("save") && gapsAroundSaves.incrementAndGet() == 2) {
                throw new SQLException("The commit's answer was lost");
            }
        });
        old.drain();
        TestNode canary = node(staying, Listener.named("canary").in("mail")).drain();
        canary.run(Duration.ofSeconds(secondsCutOff), clock);
        canary.engine.stop(Duration.ZERO);
        store.append(List.of(Contract.event("e")));

        old.run(Duration.ofSeconds(12), clock);

        assertThat(staying.ids()).containsExactly("e");
        assertThat(store.queues().stream()
                        .filter(queue -> !queue.equals(Registry.OUTBOX))
                        .flatMap(queue -> store.rows(queue).stream()))
                .extracting(RowState::status)
                .containsExactly(Status.PENDING);
    }

    @Test
    void aBackfillKeepsWhatACopyOwesToAListenerThatHasMoved() throws SQLException {
        Listener moving = Listener.named("moving");
        Listener staying = Listener.named("staying").in("mail");
        TestNode old = node(Listener.named("other"), staying, moving.in("mail")).drain();
        store.subscriptions().setPaused("mail", true);
        store.append(List.of(Contract.event("e")));
        old.drain();
        TestNode newer =
                node(Listener.named("other"), staying, moving.in("search")).drain();

        backfill("mail", Instant.EPOCH);
        store.subscriptions().setPaused("mail", false);
        newer.run(Duration.ofSeconds(2), clock);

        assertThat(staying.ids()).containsExactly("e");
        assertThat(moving.ids()).containsExactly("e");
    }

    @Test
    void aBackfillDoesNotPutALeasedRowAheadOfAnOlderOneOfItsKey() throws SQLException {
        Listener listener = Listener.named("listener");
        TestNode node = node(listener).drain();
        store.append(List.of(Contract.event("first", "k")));
        clock.advance(Duration.ofSeconds(1));
        store.append(List.of(Contract.event("second", "k")));
        Instant now = clock.instant();
        Contract.claims(store)
                .claim(new ClaimRequest("dead", 10, 5, 10, now, now.plus(TestNode.LEASE), ClaimRange.ALL, Map.of()));

        backfill("default", now);
        node.run(Duration.ofSeconds(2), clock);

        assertThat(listener.ids()).containsExactly("first", "second");
    }

    @Test
    void aCallThatIsHandedACopyAfterItsLeaseHasRunOutLeadsToNoOther() {
        TestNode rival = node(
                Listener.named("slow"),
                Listener.named("next"),
                Listener.named("other").in("mail"));
        AtomicReference<TestNode> frozen = new AtomicReference<>();
        Listener slow = new Listener("slow", "*", event -> {
            clock.advance(TestNode.LEASE.plusSeconds(1));
            rival.drain();
            frozen.get().engine.tick();
        });
        Listener next = Listener.named("next");
        frozen.set(node(slow, next, Listener.named("other").in("mail")));
        store.append(List.of(Contract.event("e")));

        frozen.get().drain();

        assertThat(slow.ids()).containsExactly("e");
        assertThat(next.ids()).isEmpty();
    }

    @Test
    void aBackfillDoesNotPutALeasedRowAheadOfAFailedOne() throws SQLException {
        node(Listener.named("listener")).drain();
        store.append(Contract.events("e", 2, "k"));
        claim("holder", 2);
        Settlements.write(
                store.table(Registry.OUTBOX),
                List.of(new Settlement(1, "k", "holder", Change.fail("no good"), List.of())),
                clock.instant());

        backfill("default", Instant.EPOCH);

        assertThat(store.rows("default")).isEmpty();
    }

    @Test
    void noRowIsCopiedBehindOneThatWentToAnotherClaim() throws SQLException {
        store.append(Contract.events("e", 2, "k"));
        claim("late", 2);
        RowTable outbox = store.table(Registry.OUTBOX);
        Settlements.write(
                outbox, List.of(new Settlement(1, "k", "late", Change.HAND_BACK, List.of())), clock.instant());

        Settled settled = Settlements.write(
                outbox,
                Stream.of(1, 2)
                        .map(id -> new Settlement(
                                id,
                                "k",
                                "late",
                                Change.PUBLISH,
                                List.of(new Copy(id, "mail", DeliveryNote.forListeners(List.of("mail"))))))
                        .toList(),
                clock.instant());

        assertThat(settled.lost()).isEqualTo(2);
        assertThat(store.rows("mail")).isEmpty();
        assertThat(store.rows(Registry.OUTBOX))
                .allMatch(row -> row.status() == Status.PENDING && row.claimedBy() == null);
    }

    @Test
    void twoAbsentListenersDoNotEachRelyOnTheOther() {
        Listener staying = new Listener("staying", "other.type", event -> {});
        TestNode old = node(staying).drain();
        node(staying, Listener.named("a"), Listener.named("b")).drain().engine.stop(Duration.ZERO);
        store.append(List.of(Contract.event("e")));

        old.drain();

        assertThat(store.queues().stream()
                        .filter(queue -> !queue.equals(Registry.OUTBOX))
                        .flatMap(queue -> store.rows(queue).stream()))
                .extracting(copy -> DeliveryNote.parse(copy.stored().delivery()).done())
                .containsExactlyInAnyOrder(List.of("b"), List.of());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCopyIsReportedAsFailedOnlyIfTheWriteThatGaveNoAnswerHasMadeIt(boolean made) {
        Listener refusing = Listener.doing(event -> {
            throw new PermanentFailure("no good");
        });
        TestNode cutOff = node(Listener.named("other"), refusing.in("mail"));
        AtomicInteger gapsAroundCopying = new AtomicInteger();
        AtomicBoolean down = new AtomicBoolean();
        cutOff.ownStore = GuardedStore.of(store, false, operation -> {
            if (operation.equals("atomically")
                    && !refusing.ids().isEmpty()
                    && gapsAroundCopying.incrementAndGet() == (made ? 2 : 1)) {
                down.set(true);
            }
            if (down.get()) {
                throw new SQLException("The database is out of reach");
            }
        });
        cutOff.drain();
        store.append(List.of(Contract.event("e")));
        cutOff.stepUntil(down::get);
        clock.advance(Duration.ofMinutes(6));
        Listener accepting = Listener.doing(event -> {});
        node(Listener.named("other"), accepting.in("mail")).run(Duration.ofSeconds(5), clock);

        down.set(false);
        cutOff.run(Duration.ofMinutes(1), clock);

        assertThat(accepting.ids()).hasSize(made ? 0 : 1);
        assertThat(cutOff.failures).hasSize(made ? 1 : 0);
    }

    private void claim(String token, int rows) throws SQLException {
        Instant now = clock.instant();
        assertThat(Contract.claims(store)
                        .claim(new ClaimRequest(token, 10, 5, 10, now, now.plusSeconds(60), ClaimRange.ALL, Map.of()))
                        .rows())
                .hasSize(rows);
    }

    private void backfill(String subscription, Instant since) throws SQLException {
        Backfills backfills = new Backfills(store);
        backfills.begin(subscription, since, clock.instant());
        assertThat(backfills.step(subscription, clock.instant())).isPresent();
        assertThat(backfills.step(subscription, clock.instant())).isEmpty();
    }

    private TestNode node(Subscriber... listeners) {
        TestNode node = new TestNode(null, ClaimStrategy.AUTO, clock, listeners);
        node.ownStore = store;
        return node;
    }
}
