package io.outboxee.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.EventType;
import io.outboxee.test.TestOutboxTest.Noted;
import jakarta.ejb.Stateless;
import jakarta.json.bind.config.PropertyNamingStrategy;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What stops a deployment, and the config. */
class BuildTest {

    @EventType("lossy")
    public record Lossy(Object detail) {}

    @EventType("renamed")
    public record Renamed(String orderId) {}

    static class Private {
        @EventListener
        private void on(Noted event) {}
    }

    static class Nameless {
        @EventListener(idempotent = true)
        void on(Noted event) {}
    }

    static class ListInOne {
        @EventListener("order.*, stock.*")
        void on(EventEnvelope event) {}
    }

    static class LoneBatch {
        @EventListener(batch = 5)
        void on(Noted event) {}
    }

    static class NoBatch {
        @EventListener(batch = 0)
        void on(List<Noted> events) {}
    }

    static class ForgotBatch {
        @EventListener
        void on(List<Noted> events) {}
    }

    static class MixedBatch {
        @EventListener(batch = 5)
        void on(List<Noted> events, EventEnvelope envelope) {}
    }

    @Stateless
    public static class NotInItsView implements Runnable {
        @EventListener
        public void on(Noted event) {}

        @Override
        public void run() {}
    }

    static class HearsLossy {
        @EventListener
        void on(Lossy event) {}
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                Arguments.of(new Private(), "Private.on cannot work: it must not be static, private or final"),
                Arguments.of(new Nameless(), "needs an explicit id"),
                Arguments.of(new ListInOne(), "the pattern \"order.*, stock.*\" looks like a list"),
                Arguments.of(new LoneBatch(), "batch needs a List parameter, or idempotent = true"),
                Arguments.of(new NoBatch(), "batch is 0, but must be at least 1"),
                Arguments.of(new ForgotBatch(), "or set batch"),
                Arguments.of(new MixedBatch(), "each of its parameters must be a List"),
                Arguments.of(new NotInItsView(), "none of the bean's types has it"),
                Arguments.of("a string", "java.lang.String has no @EventListener method"),
                Arguments.of(Private.class, "Give an instance of"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void aListenerThatCannotWorkIsRefused(Object listener, String message) {
        assertThatThrownBy(TestOutbox.builder().listeners(listener)::build).hasMessageContaining(message);
    }

    @Test
    void aPayloadThatWouldNotArriveWholeIsRefusedUnlessTheTestSaysOtherwise() {
        Consumer<TestOutbox.Builder> fire = builder ->
                builder.listeners(new HearsLossy()).build().event(Lossy.class).fire(new Lossy(new Noted("x")));

        assertThatThrownBy(() -> fire.accept(TestOutbox.builder()))
                .hasMessageContainingAll("detail", "payload-check is refuse");
        assertThatCode(() -> fire.accept(TestOutbox.builder().config("payload-check", "off")))
                .doesNotThrowAnyException();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"max-attempts", " Max_Attempts ", "database.max-attempts", "FIREFLY_EDA_DATABASE_MAX_ATTEMPTS"})
    void aKeyCountsHoweverItIsSpelt(String key) {
        assertThatThrownBy(TestOutbox.builder().config(key, "many")::build)
                .hasMessageContainingAll("max-attempts", "many");
    }

    @Test
    void aKeyThatMeansNothingIsRefusedWithTheNearest() {
        assertThatThrownBy(TestOutbox.builder().config("max-atempts", "2")::build)
                .hasMessageContaining("The nearest known key is firefly.eda.database.max-attempts");
        assertThatThrownBy(TestOutbox.builder().config("subscription.mial.max-attempts", "2")::build)
                .hasMessageContaining("applies to no listener");
    }

    @Test
    void aCustomizerShapesTheJson() {
        try (TestOutbox outbox = TestOutbox.builder()
                .customizer(json -> json.withPropertyNamingStrategy(PropertyNamingStrategy.LOWER_CASE_WITH_UNDERSCORES))
                .build()) {
            outbox.event(Renamed.class).fire(new Renamed("7"));

            assertThat(outbox.published().get(0).payload()).isEqualTo("{\"order_id\":\"7\"}");
        }
    }
}
