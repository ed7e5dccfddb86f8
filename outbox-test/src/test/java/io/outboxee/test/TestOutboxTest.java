package io.outboxee.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.DomainEvent;
import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.EventType;
import io.outboxee.Inbox;
import io.outboxee.OutgoingEvent;
import io.outboxee.RetryLater;
import io.outboxee.spi.ContextPropagator;
import jakarta.enterprise.event.Event;
import jakarta.transaction.Transactional;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TestOutboxTest {

    private final List<String> heard = new ArrayList<>();

    @EventType("noted")
    public record Noted(String text) {}

    @EventType("echoed")
    public record Echoed(String text) {}

    class Notes {
        @EventListener
        void on(Noted event) {
            heard.add(event.text());
        }
    }

    static OutgoingEvent noted(String text) {
        return OutgoingEvent.of("test", "noted", new Noted(text)).withId(text);
    }

    @Test
    void aCommittedEventArrivesAtTheDrainAndARolledBackOneNever() {
        try (TestOutbox outbox = TestOutbox.builder().listeners(new Notes()).build()) {
            Event<Noted> event = outbox.event(Noted.class);
            IOException undo = new IOException("undo");
            assertThatThrownBy(() -> outbox.inTransaction(() -> {
                        event.fire(new Noted("undone"));
                        throw undo;
                    }))
                    .isSameAs(undo);
            outbox.inTransaction(() -> event.fire(new Noted("kept")));
            event.fire(new Noted("outside"));
            assertThat(heard).isEmpty();

            outbox.drain();

            assertThat(heard).containsExactly("kept", "outside");
            assertThat(outbox.published(Noted.class)).containsExactly(new Noted("kept"), new Noted("outside"));
            assertThat(outbox.published(Echoed.class)).isEmpty();
            assertThat(event.fireAsync(new Noted("async")).toCompletableFuture())
                    .isCompletedExceptionally();
        }
    }

    public record Audited(String eventId, Instant occurredAt) implements DomainEvent {}

    @Test
    void whatIsPublishedNowOutlivesTheCallersRollback() {
        try (TestOutbox outbox = TestOutbox.builder().listeners(new Notes()).build()) {
            Audited audited = new Audited("audit", outbox.clock().instant());

            assertThatThrownBy(() -> outbox.inTransaction(() -> {
                        outbox.publisher().publishNow(noted("kept"));
                        outbox.publisher().publishNow(audited);
                        outbox.publisher().publish(noted("undone"));
                        throw new IOException("undo");
                    }))
                    .hasMessage("undo");
            outbox.drain();

            assertThat(heard).containsExactly("kept");
            assertThat(outbox.published(Audited.class)).containsExactly(audited);
        }
    }

    @Test
    void anEventThatIsRefusedSpoilsItsTransactionThoughTheRefusalIsCaught() {
        try (TestOutbox outbox =
                TestOutbox.builder().config("max-payload-bytes", "20").build()) {
            assertThatThrownBy(() -> outbox.inTransaction(() -> {
                        outbox.publisher().publish(noted("short"));
                        assertThatThrownBy(() -> outbox.publisher().publish(noted("much too long to be stored")))
                                .hasMessageContaining("max-payload-bytes");
                    }))
                    .rootCause()
                    .hasMessageContaining("larger than 20 bytes");

            assertThat(outbox.published()).isEmpty();
        }
    }

    @Test
    void aDelayedEventComesAtItsTimeExactlyUnlessItIsCancelled() {
        Instant start = Instant.parse("2026-03-01T08:00:00Z");
        List<Instant> times = new ArrayList<>();
        try (TestOutbox outbox = TestOutbox.builder()
                .startAt(start)
                .listener(kit -> new Object() {
                    @EventListener
                    void on(Noted event) {
                        times.add(kit.clock().instant());
                    }
                })
                .build()) {
            for (int hours = 1; hours <= 3; hours++) {
                outbox.publisher().publish(noted("h" + hours).notBefore(start.plus(Duration.ofHours(hours))));
            }
            assertThat(outbox.inTransaction(() -> outbox.publisher().cancel("h2")))
                    .isTrue();

            outbox.advance(Duration.ofHours(1).minusMillis(1));
            assertThat(times).isEmpty();
            outbox.advance(Duration.ofHours(2).plusMillis(1));

            assertThat(times).containsExactly(start.plus(Duration.ofHours(1)), start.plus(Duration.ofHours(3)));
            assertThat(outbox.published()).extracting(EventEnvelope::eventId).containsExactly("h1", "h3");
        }
    }

    @Test
    void aRepeatReachesAPlainListenerButNotAnIdempotentOne() {
        try (TestOutbox outbox = TestOutbox.builder()
                .listeners(new Notes())
                .listener(kit -> new Object() {
                    @EventListener(id = "echo", idempotent = true, subscription = "echoes")
                    void on(Noted event) {
                        kit.event(Echoed.class).fire(new Echoed(event.text()));
                    }
                })
                .config("relay.events", "echoed")
                .build()) {
            outbox.publisher().publish(noted("a"));

            outbox.redeliver();

            assertThat(heard).containsExactly("a", "a");
            assertThat(outbox.published(Echoed.class)).containsExactly(new Echoed("a"));
            assertThat(outbox.relayed())
                    .extracting(EventEnvelope::causationId)
                    .containsExactly(Optional.of("a"), Optional.of("a"));
        }
    }

    @Test
    void aPausedSubscriptionWaitsAndRetryLaterSpendsNoAttempt() {
        List<Integer> attempts = new ArrayList<>();
        Object mail = new Object() {
            @EventListener(value = "*", subscription = "mail")
            void on(EventEnvelope event) {
                attempts.add(event.attempt());
                if (attempts.size() < 5) {
                    throw new RetryLater(Duration.ofMinutes(1));
                }
            }
        };
        try (TestOutbox outbox =
                TestOutbox.builder().listeners(new Notes(), mail).build()) {
            outbox.subscriptions().pause("mail");
            outbox.publisher().publish(noted("a"));
            outbox.advance(Duration.ofHours(1));
            assertThat(heard).containsExactly("a");
            assertThat(attempts).isEmpty();

            outbox.subscriptions().resume("mail");
            outbox.advance(Duration.ofMinutes(3));
            assertThat(attempts).containsExactly(1, 1, 1, 1);
            outbox.advance(Duration.ofDays(1));
            assertThat(attempts).hasSize(5);
        }
    }

    @Test
    void batchesKeepTenantsApartAndRunInTheirContext() {
        ThreadLocal<String> tenant = new ThreadLocal<>();
        ContextPropagator tenants = new ContextPropagator() {
            @Override
            public Map<String, String> capture() {
                return Map.of("tenant", tenant.get());
            }

            @Override
            public ContextPropagator.Scope restore(Map<String, String> headers) {
                tenant.set(headers.get("tenant"));
                return tenant::remove;
            }
        };
        try (TestOutbox outbox = TestOutbox.builder()
                .propagator(tenants)
                .listeners(new Batched<Noted>() {
                    @Override
                    void take(List<? extends Noted> events) {
                        heard.add(tenant.get() + events.size());
                    }
                })
                .build()) {
            for (String each : List.of("a1", "b1", "a2")) {
                tenant.set(each.substring(0, 1));
                outbox.publisher().publish(noted(each));
            }

            outbox.drain();

            assertThat(heard).containsExactly("a2", "b1");
        }
    }

    abstract static class Batched<E> {
        @EventListener(batch = 10)
        void on(List<? extends E> events) {
            take(events);
        }

        abstract void take(List<? extends E> events);
    }

    @Test
    void aListenersOwnTransactionRollsBackWhateverItThrows() {
        try (TestOutbox outbox = TestOutbox.builder()
                .config("max-attempts", "1")
                .listener(kit -> new Object() {
                    @Transactional(dontRollbackOn = TimeoutException.class)
                    @EventListener
                    void on(Noted event) throws Exception {
                        kit.event(Echoed.class).fire(new Echoed(event.text()));
                        throw switch (event.text()) {
                            case "checked" -> new IOException();
                            case "declared" -> new TimeoutException();
                            default -> new IllegalStateException();
                        };
                    }
                })
                .build()) {
            Stream.of("unchecked", "checked", "declared")
                    .forEach(each -> outbox.publisher().publish(noted(each)));

            outbox.drain();

            assertThat(outbox.published(Echoed.class)).isEmpty();
            assertThat(outbox.failed()).hasSize(3);
        }
    }

    @Test
    void theInboxForgetsWhatRollsBack() {
        try (TestOutbox outbox = TestOutbox.builder().build()) {
            Inbox inbox = outbox.inbox();
            assertThatThrownBy(() -> outbox.inTransaction(() -> {
                        inbox.firstTime("reader", "1");
                        throw new IllegalStateException("undo");
                    }))
                    .hasMessage("undo");

            assertThat(outbox.inTransaction(() -> inbox.firstTime("reader", "1")))
                    .isTrue();
            assertThat(outbox.inTransaction(() -> inbox.firstTime("reader", "1")))
                    .isFalse();
            assertThatThrownBy(() -> outbox.inTransaction(outbox::drain)).hasMessageContaining("after their commit");
        }
    }

    @Test
    void aShuffleMixesKeysAndRepeatsButKeepsEachKeysOrderAndItsSeed() {
        List<List<String>> runs =
                LongStream.range(0, 20).mapToObj(this::shuffled).toList();

        assertThat(shuffled(7)).isEqualTo(runs.get(7));
        assertThat(runs)
                .anyMatch(run -> run.size() > 6)
                .anyMatch(run -> run.get(0).equals("b1"));
        assertThat(runs).allSatisfy(run -> {
            assertThat(run.stream().distinct())
                    .hasSize(6)
                    .containsSubsequence("a1", "a2", "a3")
                    .containsSubsequence("b1", "b2", "b3");
            assertThat(run.stream().filter(each -> each.startsWith("a"))).endsWith("a3");
        });
    }

    private List<String> shuffled(long seed) {
        heard.clear();
        try (TestOutbox outbox =
                TestOutbox.builder().listeners(new Notes()).shuffle(seed).build()) {
            Stream.of("a1", "a2", "a3", "b1", "b2", "b3")
                    .forEach(each -> outbox.publisher().publish(noted(each).withPartitionKey(each.substring(0, 1))));
            outbox.drain();
        }
        return List.copyOf(heard);
    }
}
