package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.EventEnvelope;
import io.outboxee.PermanentFailure;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.store.Backlog;
import io.outboxee.internal.store.SubscriptionStore;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeliveryTest extends Contract {

    @Test
    void deliversWhatCommittedOldestFirstAndNothingElse() throws SQLException {
        Listener listener = Listener.named("listener");
        try (Transaction rolledBack = begin()) {
            rolledBack.store().insert(List.of(event("never")));
        }
        List<NewRow> events = events("e", 250, null);
        publish(events);

        node(listener).drain().drain();

        assertThat(listener.ids()).isEqualTo(ids(events));
        assertThat(db.count(
                        "status = 'PUBLISHED' AND attempts = 0 AND processed_at IS NOT NULL AND settled_at IS NOT NULL"
                                + " AND claimed_by IS NULL AND claimed_until IS NULL AND delivery IS NULL"))
                .isEqualTo(250);
    }

    @Test
    void carriesEveryPartOfTheEvent() {
        Listener listener = Listener.named("listener");
        publish(new NewRow(
                "id-1", "order.placed", "orders", "[1]", Map.of("x-correlation-id", "c-7"), "k", null, false));

        node(listener).drain();

        EventEnvelope event = listener.calls.remove();
        assertThat(List.of(event.eventId(), event.eventType(), event.destination(), event.payload()))
                .containsExactly("id-1", "order.placed", "orders", "[1]");
        assertThat(event.headers()).isEqualTo(Map.of("x-correlation-id", "c-7", "partition_key", "k"));
        assertThat(event.partitionKey()).contains("k");
        assertThat(event.attempt()).isOne();
        assertThat(event.createdAt()).isEqualTo(clock.instant());
        assertThat(row("id-1", "transaction_id, channel")).containsExactly("c-7", "firefly_eda_events");
    }

    @Test
    void retriesOnlyTheSubscriberThatFailedThenFailsTheRow() {
        Listener before = Listener.named("before");
        Listener failing = Listener.failingOn("bad");
        Listener after = Listener.named("after");
        publish(event("bad"), event("good"));

        TestNode node = node(before, failing, after).drain();

        assertThat(before.ids()).containsExactly("bad", "good");
        assertThat(after.ids()).containsExactly("bad", "good");
        assertThat(failing.calls).extracting(EventEnvelope::attempt).containsExactly(1, 1, 2, 3);
        String reason = "listener: java.lang.IllegalStateException: no good";
        assertThat(row("bad", "status, attempts, error_message, claimed_by, claimed_until"))
                .containsExactly("FAILED", "3", reason, null, null);
        assertThat(db.count("failed_at IS NOT NULL")).isOne();
        assertThat(node.failures).singleElement().satisfies(failed -> {
            assertThat(failed.envelope().eventId()).isEqualTo("bad");
            assertThat(failed.reason()).isEqualTo(reason);
        });
    }

    @Test
    void retriesAtOnceAndThenAfterDoublingWaits() {
        Listener failing = Listener.failingOn("bad");
        TestNode node = node(failing);
        node.maxAttempts = 5;
        node.backoff = Duration.ofSeconds(100);
        publish(event("bad"));

        List<Integer> calls = new ArrayList<>();
        for (int seconds : new int[] {0, 79, 22, 159, 42, 239, 62}) {
            clock.advance(Duration.ofSeconds(seconds));
            node.drain();
            calls.add(failing.calls.size());
        }

        // 100 s, 200 s, then the longest wait of 300 s; each may be up to a fifth shorter.
        assertThat(calls).containsExactly(2, 2, 3, 3, 4, 4, 5);
    }

    @Test
    void failsAtOnceOnAPermanentFailureEvenIfWrapped() {
        Listener other = Listener.named("other");
        Listener refusing = Listener.doing(event -> {
            throw new RuntimeException("wrapped", new PermanentFailure("unknown customer"));
        });
        publish(event("e"));

        node(refusing, other).drain();

        assertThat(row("e", "status, attempts")).containsExactly("FAILED", "1");
        assertThat(row("e", "error_message").get(0)).contains("unknown customer");
        assertThat(other.ids()).containsExactly("e");
    }

    @Test
    void settlesWhateverTheListenerThrows() {
        publish(event("text"), event("error"), event("good"));

        node(Listener.doing(event -> {
                    switch (event.eventId()) {
                        case "text" -> throw new IllegalStateException("nul \0 half \ud800 " + "😀日".repeat(500_000));
                        case "error" -> throw new StackOverflowError();
                        default -> Thread.currentThread().interrupt();
                    }
                }))
                .drain();

        assertThat(db.column("SELECT status FROM firefly_eda_outbox ORDER BY id"))
                .containsExactly("FAILED", "FAILED", "PUBLISHED");
        assertThat(row("text", "error_message").get(0)).contains("nul \\u0000 half \\ud800 😀日");
    }

    @Test
    void publishesARowThatNobodyWants() {
        publish(event("e"));

        TestNode node = node(new Listener("other", "another.type", event -> {})).drain();

        assertThat(row("e", "status")).containsExactly("PUBLISHED");
        assertThat(node.unhandled).containsExactly("thing.happened");
    }

    @Test
    void claimsNothingWithoutSubscribers() {
        publish(event("e"));

        node().drain();

        assertThat(row("e", "status, claimed_by")).containsExactly("PENDING", null);
    }

    @Test
    void holdsADelayedEventUntilItsTimeAndLeavesItOutOfTheAge() throws SQLException {
        Listener listener = Listener.named("listener");
        TestNode node = node(listener);
        Instant later = clock.instant().plus(Duration.ofHours(1));
        publish(new NewRow("later", "t", "d", "{}", Map.of(), null, later, false));

        clock.advance(Duration.ofMinutes(59));
        node.drain();
        assertThat(listener.ids()).isEmpty();
        assertThat(node.store()
                        .subscriptions()
                        .backlogs(SubscriptionStore.ALL, clock.instant())
                        .outbox())
                .isEqualTo(new Backlog(1, 0, 0));

        clock.advance(Duration.ofSeconds(67));
        assertThat(node.store()
                        .subscriptions()
                        .backlogs(SubscriptionStore.ALL, clock.instant())
                        .outbox())
                .isEqualTo(new Backlog(1, 0, 7));
        node.drain();
        assertThat(listener.ids()).containsExactly("later");
    }

    @Test
    void reportsTheBacklog() throws SQLException {
        publish(event("bad", "k"), event("blocked", "k"), event("good"));
        TestNode node = node(Listener.failingOn("bad")).drain();
        clock.advance(Duration.ofSeconds(40));
        publish(event("new"));

        assertThat(node.store()
                        .subscriptions()
                        .backlogs(SubscriptionStore.ALL, clock.instant())
                        .outbox())
                .isEqualTo(new Backlog(2, 1, 40));
    }

    @Test
    void looksOncePerPollWhenIdle() {
        List<String> statements = new ArrayList<>();
        TestNode node = node(Listener.named("listener"));
        node.dataSource = Connections.watched(db.pool, statements::add);
        node.drain();
        statements.clear();

        for (int tick = 0; tick < 50; tick++) {
            clock.advance(Duration.ofMillis(100));
            node.engine.tick();
            node.runTasks();
        }

        assertThat(statements).filteredOn(sql -> sql.contains(" AS probe ")).hasSize(10);
        assertThat(statements).noneMatch(sql -> sql.contains("claimed_until IS NULL"));
    }

    @Test
    void sharesClaimsBetweenRetriesAndFreshRows() {
        for (int batchSize : new int[] {1, 10}) {
            db.update("DELETE FROM firefly_eda_outbox");
            Listener listener = Listener.doing(event -> {
                if (event.eventId().startsWith("bad")) {
                    throw new IllegalStateException("again");
                }
            });
            TestNode node = node(listener);
            node.batchSize = batchSize;
            node.maxAttempts = Integer.MAX_VALUE;
            publish(events("bad", 4 * batchSize, null));
            node.stepUntil(() -> listener.calls.size() >= 8 * batchSize);
            publish(events("fresh", 30 * batchSize, null));
            listener.calls.clear();

            node.stepUntil(() -> listener.calls.size() >= 20 * batchSize);

            for (String kind : List.of("bad", "fresh")) {
                assertThat(listener.ids()).filteredOn(id -> id.startsWith(kind)).hasSizeGreaterThan(6 * batchSize);
            }
        }
    }

    @Test
    void inboxTellsRepeatsFromNewEventsExactly() throws SQLException {
        try (Transaction rolledBack = begin()) {
            assertThat(rolledBack.store().firstTime("stock", "cafe")).isTrue();
        }
        try (Transaction transaction = begin()) {
            for (String id : List.of("cafe", "Cafe", "café", "😀".repeat(190), "😁".repeat(190))) {
                assertThat(transaction.store().firstTime("stock", id)).as(id).isTrue();
                assertThat(transaction.store().firstTime("stock", id)).as(id).isFalse();
            }
            assertThat(transaction.store().firstTime("Stock", "cafe")).isTrue();
            transaction.connection().commit();
        }
        assertThat(db.column("SELECT event_id FROM firefly_eda_inbox")).hasSize(6);
    }
}
