package io.outboxee.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.DomainEvent;
import io.outboxee.EventListener;
import io.outboxee.OnRebuild;
import io.outboxee.SubscriptionInfo;
import io.outboxee.Upcast;
import jakarta.transaction.Transactional;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RebuildTest {

    public record PlacedV1(String eventId, Instant occurredAt, int euros) implements DomainEvent {}

    public record Placed(String eventId, Instant occurredAt, int cents) implements DomainEvent {}

    public static class Takings {
        final List<Integer> cents = new ArrayList<>();

        @EventListener(id = "takings", idempotent = true)
        public void add(Placed event) {
            cents.add(event.cents());
        }

        @Upcast
        public Placed upgrade(PlacedV1 old) {
            return new Placed(old.eventId(), old.occurredAt(), 100 * old.euros());
        }

        @OnRebuild
        public void clear() {
            cents.clear();
        }
    }

    public static class Mistaken {
        @OnRebuild("defualt")
        public void misspelt() {}

        @OnRebuild
        public void withParameter(String table) {}

        @OnRebuild
        @Transactional(Transactional.TxType.REQUIRES_NEW)
        public void apart() {}
    }

    @Test
    void oldVersionsComeThroughTheirUpcastsAndNothingIsRelayedAgain() {
        Takings takings = new Takings();
        try (TestOutbox outbox = TestOutbox.builder().listeners(takings).build()) {
            outbox.publisher().publish(new PlacedV1("old", outbox.clock().instant(), 2));
            outbox.publisher().publish(new Placed("new", outbox.clock().instant(), 350));
            outbox.drain();
            assertThat(outbox.subscriptions().list())
                    .extracting(SubscriptionInfo::rebuildable)
                    .containsExactly(true);

            assertThat(outbox.subscriptions().rebuild("default")).isEqualTo(2);
            assertThat(takings.cents).isEmpty();
            outbox.drain();

            assertThat(takings.cents).containsExactly(200, 350);
            assertThat(outbox.relayed()).hasSize(2);
        }
    }

    @Test
    void anAmbiguousEventThatAnOperatorHasReplayedDoesNotFailAgain() {
        Takings takings = new Takings();
        try (TestOutbox outbox = TestOutbox.builder().listeners(takings).build()) {
            outbox.publisher().publish(new Placed("same", outbox.clock().instant(), 1));
            outbox.publisher().publish(new Placed("same", outbox.clock().instant(), 2));
            outbox.drain();
            assertThat(outbox.failed()).hasSize(1);
            outbox.replay();

            outbox.subscriptions().rebuild("default");
            outbox.drain();

            assertThat(takings.cents).containsExactly(1, 2);
        }
    }

    public static class BrokenAndCalledFirst {
        @OnRebuild
        public void clear() {
            throw new IllegalStateException("no good");
        }
    }

    public static class ThrowingAndCalledLast {
        @OnRebuild
        public void clear() {
            throw new IllegalStateException("no good");
        }
    }

    @Test
    void resumeGivesUpAFailingRebuildUnlessOneOfItsMethodsHasCommitted() {
        assertThat(takingsAfterResuming(new BrokenAndCalledFirst())).containsExactly(1, 2);
        assertThat(takingsAfterResuming(new ThrowingAndCalledLast())).isEmpty();
    }

    private static List<Integer> takingsAfterResuming(Object broken) {
        Takings takings = new Takings();
        try (TestOutbox outbox = TestOutbox.builder().listeners(takings, broken).build()) {
            outbox.publisher().publish(new Placed("before", outbox.clock().instant(), 1));
            outbox.drain();
            assertThatThrownBy(() -> outbox.subscriptions().rebuild("default")).hasRootCauseMessage("no good");
            outbox.publisher().publish(new Placed("after", outbox.clock().instant(), 2));

            outbox.subscriptions().resume("default");
            outbox.drain();

            return takings.cents;
        }
    }

    @Test
    void aMethodThatCannotWorkStopsTheDeployment() {
        assertThatThrownBy(TestOutbox.builder().listeners(new Takings(), new Mistaken())::build)
                .hasMessageContainingAll(
                        "misspelt cannot work: no listener would fill again",
                        "nearest known one is \"default\"",
                        "withParameter cannot work: it must have no parameters",
                        "apart cannot work: it must join the transaction");
    }
}
