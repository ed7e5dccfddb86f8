package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.outboxee.SubscriptionInfo;
import io.outboxee.SubscriptionInfo.Stage;
import io.outboxee.Subscriptions;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.TypePatterns;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.store.memory.MemoryStore;
import io.outboxee.internal.subscription.Backfills;
import io.outboxee.internal.subscription.ReadModel;
import io.outboxee.internal.subscription.Rebuilds;
import io.outboxee.internal.subscription.StillUnderWay;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rebuild beside live traffic, crashes and nodes that are late. */
@OnOneTarget
class RebuildRacesTest extends SubscriptionContract {

    private final Projection model = new Projection();
    private final Listener view = model.listener("view", "*");
    private final Listener mail = Listener.named("mail").in("mail");
    private MemoryStore heap = MemoryStore.likeATable(clock);

    private TestNode onHeap(GuardedStore.Guard guard, Subscriber... listeners) {
        TestNode node = node(listeners);
        node.ownStore = GuardedStore.of(heap, false, guard);
        node.stallAfter = Duration.ofSeconds(30);
        return model.on(node);
    }

    private TestNode onHeap(Subscriber... listeners) {
        return onHeap(operation -> {}, listeners);
    }

    /** Begins a rebuild, and clears the model unless it must wait for a call. */
    private void prepareOn(TestNode node) throws SQLException {
        Rebuilds rebuilds = node.engine.rebuilds();
        rebuilds.begin("search", null, clock.instant());
        rebuilds.prepare("search", clock);
        clock.advance(Duration.ofSeconds(1));
        rebuilds.prepare("search", clock);
    }

    private void rebuildFrom(TestNode node) throws SQLException {
        prepareOn(node);
        Optional<Backfills.Step> step;
        do {
            step = new Backfills(node.ownStore).step("search", clock.instant());
        } while (step.filter(taken -> !taken.mustWait()).isPresent());
    }

    private static Optional<Stage> stage(TestNode node) {
        return subscriptionsOf(node).list().stream()
                .flatMap(each -> each.progress().stream())
                .map(SubscriptionInfo.Progress::stage)
                .findFirst();
    }

    @Test
    void theModelIsWholeWhereverItsNodeDies() {
        Set<Stage> metAfterDeath = EnumSet.noneOf(Stage.class);
        boolean survived = false;
        for (int lifetime = 0; !survived; lifetime++) {
            heap = MemoryStore.likeATable(clock);
            model.clear();
            mail.calls.clear();
            AtomicInteger gapsToLive = new AtomicInteger(Integer.MAX_VALUE);
            TestNode dying = onHeap(
                            operation -> {
                                if (gapsToLive.getAndDecrement() <= 0) {
                                    throw new SQLException("The process is gone");
                                }
                            },
                            view,
                            mail)
                    .drain();
            TestNode survivor = onHeap(view, mail).drain();
            heap.append(events("e", 3, "k"));
            survivor.drain();

            gapsToLive.set(lifetime);
            survived = catchThrowable(() -> rebuildFrom(dying)) == null;
            stage(survivor).ifPresent(metAfterDeath::add);
            heap.append(List.of(event("live", "k")));
            pass(60, survivor);

            assertThat(model.heard).as("after %s gaps", lifetime).containsExactly("e0", "e1", "e2", "live");
            assertThat(mail.ids()).containsExactly("e0", "e1", "e2", "live");
        }
        assertThat(metAfterDeath).containsExactly(Stage.WAITING, Stage.CLEARING, Stage.REBUILDING);
    }

    @Test
    void itWaitsForACallOnAnotherNodeAndSaysSo() {
        TestNode operator = onHeap(view).drain();
        AtomicReference<String> duringTheCall = new AtomicReference<>();
        Listener slow = new Listener("view", "*", event -> {
            if (duringTheCall.get() == null) {
                rebuildFrom(operator);
                pass(35, operator);
                duringTheCall.set(
                        stage(operator) + " " + operator.engine.status().stall());
            }
            model.heard.add(event.eventId());
        });
        TestNode busy = onHeap(slow.in("search")).drain();
        heap.append(List.of(event("e", "k")));

        pass(15, busy, operator);

        assertThat(duringTheCall.get()).contains("WAITING", "its rebuild waits for calls to end");
        assertThat(model.clearings).hasValue(1);
        assertThat(model.heard).containsExactly("e");
    }

    @Test
    void aClaimThatReadTheRegistryJustBeforeTheHoldCallsNobody() {
        TestNode operator = onHeap(view).drain();
        AtomicBoolean late = new AtomicBoolean();
        GuardedStore.Guard freezing = operation -> {
            if (operation.equals("lease") && late.getAndSet(false)) {
                prepareOn(operator);
            }
        };
        TestNode slow = onHeap(freezing, view).drain();
        heap.append(List.of(event("first", "k")));
        operator.drain();
        heap.append(List.of(event("second", "k")));

        late.set(true);
        slow.engine.wake();
        slow.runTasks();
        pass(30, slow, operator);

        assertThat(model.clearings).hasValue(1);
        assertThat(model.heard).containsExactly("first", "second");
    }

    @Test
    void aNodeThatClearsAfterItWasReplacedStartsAnew() throws SQLException {
        TestNode other = onHeap(view).drain();
        TestNode frozen = onHeap(view);
        AtomicBoolean freezes = new AtomicBoolean(true);
        Projection.clearing(frozen, () -> {
            if (freezes.getAndSet(false)) {
                pass(60, other);
                assertThat(model.clearings).hasValue(1);
            }
            model.clear();
        });
        heap.append(events("e", 2, "k"));

        rebuildFrom(frozen.drain());
        assertThat(model.heard).isEmpty();
        pass(30, frozen, other);

        assertThat(model.heard).containsExactly("e0", "e1");
    }

    @Test
    void aMethodThatThrowsIsCalledAgainAndNothingIsDeliveredMeanwhile() {
        TestNode node = onHeap(view);
        AtomicBoolean broken = new AtomicBoolean(true);
        Projection.clearing(node, () -> {
            if (broken.get()) {
                throw new IllegalStateException("no good");
            }
            model.clear();
        });
        heap.append(List.of(event("first", "k")));

        assertThatThrownBy(() -> subscriptionsOf(node.drain()).rebuild("search"))
                .isInstanceOf(StillUnderWay.class)
                .hasRootCauseMessage("no good");
        heap.append(List.of(event("second", "k")));
        pass(25, node);
        assertThat(model.heard).containsExactly("first");
        assertThat(node.engine.status().error()).contains("@OnRebuild method has failed");

        broken.set(false);
        pass(10, node);
        assertThat(model.heard).containsExactly("first", "second");
        assertThat(node.engine.status().error()).isNull();
    }

    @Test
    void resumeOnAnyNodeGivesUpARebuildWhoseMethodHasOnlyRolledBack() {
        TestNode other = onHeap(view).drain();
        TestNode node = Projection.clearing(onHeap(view), () -> {
            subscriptionsOf(other).resume("search");
            assertThat(stage(other)).as("during a call").contains(Stage.CLEARING);
            throw new ReadModel.NothingCleared(new IllegalStateException("no good"));
        });
        heap.append(List.of(event("first", "k")));
        assertThatThrownBy(() -> subscriptionsOf(node.drain()).rebuild("search"))
                .hasMessageContaining("resume");
        heap.append(List.of(event("second", "k")));
        pass(25, node, other);
        assertThat(model.heard).containsExactly("first");

        subscriptionsOf(other).resume("search");
        pass(25, node, other);

        assertThat(model.heard).containsExactly("first", "second");
        assertThat(model.clearings).hasValue(0);
        assertThat(node.engine.status().error()).isNull();
    }

    @Test
    void aCallerThatWaitsForAnotherNodesMethodIsToldThatTheRebuildWasGivenUp() {
        TestNode failing = Projection.clearing(onHeap(view), () -> {
            throw new ReadModel.NothingCleared(new IllegalStateException("no good"));
        });
        AtomicBoolean resumes = new AtomicBoolean();
        GuardedStore.Guard resuming = operation -> {
            if (operation.equals("atomically") && resumes.getAndSet(false)) {
                subscriptionsOf(failing).resume("search");
            }
        };
        TestNode waiting = onHeap(resuming, view).drain();
        assertThatThrownBy(() -> subscriptionsOf(failing.drain()).rebuild("search"))
                .isInstanceOf(StillUnderWay.class);
        resumes.set(true);

        assertThatIllegalStateException()
                .isThrownBy(() -> subscriptionsOf(waiting).rebuild("search"))
                .withMessageContaining("was given up");
        assertThat(model.clearings).hasValue(0);
    }

    @Test
    void resumeLeavesARebuildThatWaitsOrMayHaveClearedOnce() throws SQLException {
        TestNode node = Projection.clearing(onHeap(view), () -> {
            if (model.clearings.get() > 0) {
                throw new ReadModel.NothingCleared(new IllegalStateException("no good"));
            }
            model.clear();
            throw new IllegalStateException("the commit gave no answer");
        });
        node.drain().engine.rebuilds().begin("search", null, clock.instant());
        subscriptionsOf(node).resume("search");
        assertThat(stage(node)).contains(Stage.WAITING);

        pass(40, node);
        subscriptionsOf(node).resume("search");

        assertThat(node.engine.status().error()).contains("no good");
        assertThat(stage(node)).contains(Stage.CLEARING);
    }

    @Test
    void itCoversEveryConnectionWhicheverIsAsked() {
        MemoryStore billing = MemoryStore.likeATable(clock);
        TestNode main = onHeap(view);
        TestNode extra = node(view);
        extra.ownStore = billing;
        for (TestNode node : List.of(main, extra)) {
            node.poke()
                    .engine
                    .rebuildWith(
                            List.of(main.ownStore, billing),
                            List.of(new ReadModel("search", TypePatterns.of(List.of()), model::clear)));
        }
        heap.append(List.of(event("order")));
        billing.append(List.of(event("invoice")));
        pass(0, main, extra);
        Subscriptions onBilling = subscriptionsOf(extra, connection -> subscriptionsOf(main));

        assertThat(onBilling.rebuild("search")).isEqualTo(2);
        assertThat(model.heard).isEmpty();
        pass(5, main, extra);

        assertThat(model.heard).containsExactly("order", "invoice");
    }

    @ParameterizedTest(name = "in place of a backfill there: {0}")
    @ValueSource(booleans = {false, true})
    void resumeLetsAnotherConnectionGoUnlessItsCopyingWasCutShort(boolean cutShort) throws SQLException {
        MemoryStore billing = MemoryStore.likeATable(clock);
        TestNode main = onHeap(view).drain();
        TestNode extra = node(view);
        extra.ownStore = billing;
        extra.drain();
        main.engine.rebuildWith(
                List.of(main.ownStore, billing), List.of(new ReadModel("search", TypePatterns.of(List.of()), () -> {
                    throw new ReadModel.NothingCleared(new IllegalStateException("no good"));
                })));
        if (cutShort) {
            new Backfills(billing).begin("search", Instant.EPOCH, clock.instant());
        }
        assertThatThrownBy(() -> subscriptionsOf(main).rebuild("search")).isInstanceOf(StillUnderWay.class);

        subscriptionsOf(main).resume("search");

        assertThat(List.of(stage(main).isPresent(), stage(extra).isPresent())).containsOnly(cutShort);
    }

    @Test
    void itIsRefusedWithoutAMethodOrAHistory() {
        assertThatIllegalStateException()
                .isThrownBy(() -> subscriptionsOf(onHeap(view, mail).drain()).rebuild("mail"))
                .withMessageContaining("no method with @OnRebuild(\"mail\")");
        heap = MemoryStore.forOneNode(clock);
        assertThatIllegalStateException()
                .isThrownBy(() -> subscriptionsOf(onHeap(view).drain()).rebuild("search", Instant.EPOCH))
                .withMessageContaining("memory keeps no history");
        assertThat(model.clearings).hasValue(0);
    }

    @Test
    void underLiveTrafficOnThreeNodesEachEventComesOnceAndInOrder() throws Exception {
        List<TestNode> nodes =
                Stream.generate(() -> liveNode(view, mail)).limit(3).toList();
        for (TestNode node : nodes) {
            node.ownStore = node.store();
            model.on(node.start());
        }
        eventually()
                .until(() ->
                        nodes.stream().allMatch(node -> node.engine.status().ready()));
        List<String> written = new CopyOnWriteArrayList<>();
        AtomicBoolean writing = new AtomicBoolean(true);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            for (int batch = 0; writing.get(); batch++) {
                String key = "k" + batch % 5;
                List<NewRow> rows = events(key + "-" + batch + "-", 4, key);
                publish(rows);
                written.addAll(ids(rows));
            }
        });
        try {
            eventually().until(() -> model.heard.size() > SubscriptionStore.STEP);
            subscriptionsOf(nodes.get(0)).rebuild("search");
        } finally {
            writing.set(false);
        }
        writer.get();

        eventually()
                .until(() ->
                        db.count("status <> 'PUBLISHED'") == 0 && copies("id").isEmpty());
        assertThat(model.clearings).hasValue(1);
        assertThat(byKey(model.heard)).isEqualTo(byKey(written)).isEqualTo(byKey(mail.ids()));
    }

    private static Map<String, List<String>> byKey(List<String> ids) {
        return ids.stream().collect(Collectors.groupingBy(id -> id.substring(0, 2)));
    }
}
