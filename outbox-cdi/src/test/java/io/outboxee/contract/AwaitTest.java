package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.OutboxFilter;
import io.outboxee.RetryLater;
import io.outboxee.Subscriptions;
import io.outboxee.internal.consume.Waiters;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Waiting until a subscription has finished an event or a key. */
@OnEachDatabase
class AwaitTest extends SubscriptionContract {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration LONG = Duration.ofMinutes(1);

    private final Listener search = Listener.named("search").in("search");
    private final Listener mail = Listener.named("mail").in("mail");

    @Test
    void anEventIsFinishedOnlyOnceItIsCommittedAndItsCopyIsDone() throws SQLException {
        TestNode node = node(search, mail).drain();
        Subscriptions subscriptions = subscriptionsOf(node, search, mail);
        assertThat(subscriptions.awaitEvent("mail", "e", Duration.ZERO)).isFalse();
        assertThat(subscriptions.awaitKey("mail", "k", Duration.ZERO)).isTrue();
        subscriptions.pause("mail");
        publish(event("e", "k"));
        assertThat(answers(subscriptions, "search")).containsExactly(false, false);

        pass(0, node);
        assertThat(copies("subscription")).containsExactly("mail");
        assertThat(answers(subscriptions, "search")).containsExactly(true, true);
        assertThat(answers(subscriptions, "mail")).containsExactly(false, false);

        subscriptions.resume("mail");
        pass(0, node);
        assertThat(answers(subscriptions, "mail")).containsExactly(true, true);

        backfills().begin("mail", Instant.EPOCH, clock.instant());
        assertThat(answers(subscriptions, "mail")).containsExactly(false, false);
        assertThatThrownBy(() -> subscriptions.awaitEvent("mial", "e", LONG))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("mial", "mail");
    }

    @Test
    void aListenerThatIsAwayKeepsItsSubscriptionUnfinished() {
        Listener canary = Listener.named("canary").in("search");
        TestNode node = node(search).drain();
        TestNode away = node(search, canary).drain();
        publish(event("e", "k"));
        Future<?> answer = watch(node, "search", "e", false);

        pass(0, node);
        assertThat(search.ids()).containsExactly("e");
        assertThat(answer).isNotDone();
        assertThat(answers(subscriptionsOf(node), "search")).containsExactly(false, false);

        pass(0, away);
        pass(5, node);
        assertThat(canary.ids()).containsExactly("e");
        assertThat(answer).succeedsWithin(Duration.ZERO);
    }

    @Test
    void anEventThatQueuesBehindACopyOfTheOnlySubscriptionIsNotFinished() {
        AtomicBoolean busy = new AtomicBoolean();
        Listener only = Listener.doing(event -> {
                    if (busy.getAndSet(false)) {
                        throw new RetryLater(HOUR);
                    }
                })
                .in("mail");
        TestNode node = node(only).drain();
        publish(event("old", "k"));
        pass(0, node);
        busy.set(true);
        subscriptionsOf(node, only).backfill("mail", Instant.EPOCH);
        pass(10, node);

        publish(event("e", "k"));
        Future<?> answer = watch(node, "mail", "e", false);
        node.runTasks();
        pass(0, node);

        assertThat(copies("event_id")).containsExactly("old", "e");
        assertThat(answer).isNotDone();

        clock.advance(HOUR);
        pass(5, node);

        assertThat(only.ids()).containsExactly("old", "old", "old", "e");
        assertThat(answer).succeedsWithin(Duration.ZERO);
    }

    @ParameterizedTest(name = "on copies: {0}")
    @ValueSource(booleans = {false, true})
    void aFailedEventAndThoseBehindItAreRefusedAtOnceAndADiscardedOneIsNeverFinished(boolean shared) {
        Listener failing = Listener.failingOn("bad").in("mail");
        TestNode node = shared ? node(failing, search) : node(failing);
        node.maxAttempts = 1;
        publish(event("bad", "k"), event("e", "k"));
        pass(0, node);
        Subscriptions subscriptions = subscriptionsOf(node);

        assertThatThrownBy(() -> subscriptions.awaitEvent("mail", "bad", Duration.ZERO))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("is FAILED");
        assertThatThrownBy(() -> subscriptions.awaitEvent("mail", "e", Duration.ZERO))
                .hasMessageContainingAll("waits behind", "bad");
        assertThatThrownBy(() -> subscriptions.awaitKey("mail", "k", Duration.ZERO))
                .hasMessageContaining("FAILED");

        admin().discard(OutboxFilter.failed());
        pass(0, node);
        assertThat(answers(subscriptions, "mail")).containsExactly(true, true);
        assertThat(subscriptions.awaitEvent("mail", "bad", Duration.ZERO)).isFalse();
        if (shared) {
            assertThat(subscriptions.awaitEvent("search", "bad", Duration.ZERO)).isTrue();
        }
    }

    @Test
    void aKeyCoversAllThatWasDueAtTheCallAndNothingLater() {
        Listener waiting = Listener.doing(event -> {
                    if (event.eventId().equals("later")) {
                        throw new RetryLater(HOUR);
                    }
                })
                .in("mail");
        TestNode node = node(waiting).drain();
        Subscriptions subscriptions = subscriptionsOf(node);
        publish(ScheduleTest.scheduled("e", "k", clock.instant().plus(HOUR)));
        assertThat(answers(subscriptions, "mail")).containsExactly(false, true);
        clock.advance(HOUR.plusSeconds(1));
        assertThat(answers(subscriptions, "mail")).containsExactly(false, false);
        pass(0, node);

        db.insertAsLaraFly("thing.happened", "{}", "{\"partition_key\":\"k\"}");
        assertThat(subscriptions.awaitKey("mail", "k", Duration.ZERO)).isFalse();
        pass(0, node);

        publish(events("many", 120, "k"));
        Future<?> answer = watch(node, "mail", "k", true);
        node.runTasks();
        publish(event("later", "k"));
        node.stepUntil(answer::isDone);
        assertThat(answer).succeedsWithin(Duration.ZERO);
        assertThat(waiting.ids()).contains("many119");
    }

    @Test
    void theAnswerComesBeforeTheRowIsWrittenAndBeforeAnotherSubscriptionHasBegun() {
        TestNode node = node(search, mail).drain();
        publish(event("e", "k"));
        List<Future<?>> forMail = List.of(watch(node, "mail", "e", false), watch(node, "mail", "k", true));
        Future<?> forSearch = watch(node, "search", "e", false);

        node.stepUntil(() -> !mail.ids().isEmpty());

        assertThat(forMail).allMatch(Future::isDone);
        assertThat(search.ids()).isEmpty();
        assertThat(forSearch).isNotDone();
        assertThat(row("e", "status")).containsExactly("PENDING");
        assertThat(answers(subscriptionsOf(node), "mail")).containsExactly(true, true);
    }

    @Test
    void anOutcomeThatIsWrittenJustAfterTheOnlyReadCounts() {
        AtomicBoolean asking = new AtomicBoolean();
        AtomicBoolean hasRead = new AtomicBoolean();
        TestNode node = node(search, mail);
        DataSource watched = Connections.watched(
                db.pool, sql -> hasRead.compareAndSet(false, sql.contains("event_id") && asking.getAndSet(false)));
        node.dataSource = Connections.source(() -> {
            Connection connection = watched.getConnection();
            return Connections.intercept(Connection.class, (method, arguments) -> {
                Object result = Connections.call(connection, method, arguments);
                if (method.getName().equals("close") && hasRead.getAndSet(false)) {
                    node.drain();
                }
                return result;
            });
        });
        Subscriptions subscriptions = subscriptionsOf(node.drain());
        publish(event("e", "k"));
        node.stepUntil(() -> !mail.ids().isEmpty());
        assertThat(row("e", "status")).containsExactly("PENDING");

        asking.set(true);
        assertThat(subscriptions.awaitEvent("mail", "e", Duration.ZERO)).isTrue();
        assertThat(row("e", "status")).containsExactly("PUBLISHED");
    }

    @Test
    void fiveHundredWaitersShareAFewStatementsAndEndWhenTheApplicationStops() {
        AtomicInteger statements = new AtomicInteger();
        TestNode node = node(mail);
        node.dataSource = Connections.watched(db.pool, sql -> statements.incrementAndGet());
        node.drain();
        statements.set(0);

        List<Future<?>> answers = IntStream.range(0, 500)
                .<Future<?>>mapToObj(i -> watch(node, "mail", "e" + i, false))
                .toList();
        node.runTasks();
        assertThat(statements).hasValueBetween(1, 12);
        assertThat(db.pool.getHikariPoolMXBean().getActiveConnections()).isZero();

        publish(event("e7"));
        pass(0, node(mail));
        clock.advance(Duration.ofMillis(100));
        node.drain();
        assertThat(answers).filteredOn(Future::isDone).containsExactly(answers.get(7));

        node.engine.close();
        assertThatThrownBy(answers.get(8)::get).hasMessageContaining("the application is stopping");
        assertThat(answers).allMatch(Future::isDone);
        assertThatThrownBy(() -> subscriptionsOf(node).awaitEvent("mail", "e8", LONG))
                .hasMessageContaining("the application is stopping");
    }

    /** Those for the event {@code e} and for the key {@code k}. */
    private static List<Boolean> answers(Subscriptions subscriptions, String name) {
        return List.of(
                subscriptions.awaitEvent(name, "e", Duration.ZERO), subscriptions.awaitKey(name, "k", Duration.ZERO));
    }

    private static Future<?> watch(TestNode node, String subscription, String name, boolean isKey) {
        return node.engine.waiters().watch(new Waiters.Awaited(subscription, name, isKey));
    }
}
