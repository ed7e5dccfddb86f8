package io.outboxee.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.EventType;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which methods are listeners, and in what order they are called. */
public class ListenerCatalogTest {

    @EventType
    public record Ping(int number) {}

    @EventType("Ping")
    public record Echo(int number) {}

    abstract static class Handler<E> {
        @EventListener
        void on(E event) {}
    }

    static class Overloading extends Handler<String> {
        void on(Ping event) {}
    }

    static class Pings extends Handler<Ping> {}

    static class Echoes extends Handler<Echo> {}

    @Test
    void listenersOfOneOrderGoByMethodNameAndOverloadsByTheirIds() {
        List<String> calls = new ArrayList<>();
        Object listeners = new Object() {
            @EventListener(id = "1")
            void zebra(Ping event) {
                calls.add("zebra");
            }

            @EventListener(id = "3")
            void ant(Ping event) {
                calls.add("second ant");
            }

            @EventListener(id = "2")
            void ant(Ping event, EventEnvelope envelope) {
                calls.add("first ant");
            }

            @EventListener(order = -1)
            void zoo(Ping event) {
                calls.add("zoo");
            }
        };
        try (TestOutbox outbox = TestOutbox.builder().listeners(listeners).build()) {
            outbox.inTransaction(() -> outbox.event(Ping.class).fire(new Ping(1)));
            outbox.drain();
        }

        assertThat(calls).containsExactly("zoo", "first ant", "second ant", "zebra");
    }

    @Test
    void aGenericListenerThatCannotWorkIsRefusedEvenIfItIsOverloaded() {
        assertThatThrownBy(TestOutbox.builder().listeners(new Overloading())::build)
                .hasMessageContainingAll("Overloading.on cannot work", "cannot be read as java.lang.String");
    }

    @Test
    void twoListenedClassesWithOneNameAreRefusedAlsoBehindTypeVariables() {
        assertThatThrownBy(TestOutbox.builder().listeners(new Pings(), new Echoes())::build)
                .hasMessageContaining("both have the type name \"Ping\"");
    }
}
