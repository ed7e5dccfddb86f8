package io.outboxee.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.EventType;
import io.outboxee.OutgoingEvent;
import io.outboxee.Upcast;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Old events reach the listeners of newer classes, through the engine. */
public class UpcastTest {

    @EventType(value = "placed.v1", aliases = "ordered")
    public record PlacedV1(String order, int euros) {}

    @EventType("placed.v2")
    public record PlacedV2(String order, long cents) {}

    @EventType("placed")
    public record Placed(String order, long cents, String currency) {}

    @EventType("paid")
    public record Paid(String eventId, Instant occurredAt, long cents) {}

    @EventType("listed")
    public record Listed(List<String> skus) {}

    static class Upgrades {
        @Upcast
        PlacedV2 toCents(PlacedV1 old) {
            if (old.euros() < 0) {
                throw new IllegalStateException("no refunds");
            }
            return new PlacedV2(old.order(), old.euros() * 100L);
        }

        @Upcast
        Placed toCurrency(PlacedV2 old) {
            return new Placed(old.order(), old.cents(), "EUR");
        }

        @Upcast("placed.v0")
        PlacedV1 fromText(JsonObject stored) {
            return new PlacedV1(stored.getString("id"), 1);
        }

        @Upcast("paid")
        JsonObject renameTotal(JsonObject stored) {
            return stored.containsKey("total")
                    ? Json.createObjectBuilder(stored)
                            .remove("total")
                            .add("cents", stored.get("total"))
                            .build()
                    : stored;
        }
    }

    static class Shop {
        final List<Object> heard = new ArrayList<>();

        @EventListener
        void placed(Placed event) {
            heard.add(event);
        }

        @EventListener
        void paid(Paid event) {
            heard.add(event);
        }
    }

    private final Shop shop = new Shop();

    @Test
    void aListenerOfTheNewClassHearsEveryOlderType() {
        try (TestOutbox outbox = start(new Upgrades())) {
            send(outbox, "placed.v0", Map.of("id", "0"));
            send(outbox, "ordered", Map.of("Order", "1", "Euros", 2));
            send(outbox, "placed.v2", new PlacedV2("2", 250));
            send(outbox, "placed", new Placed("3", 5, "CHF"));

            assertThat(shop.heard)
                    .containsExactly(
                            new Placed("0", 100, "EUR"),
                            new Placed("1", 200, "EUR"),
                            new Placed("2", 250, "EUR"),
                            new Placed("3", 5, "CHF"));
            assertThat(outbox.relayed().get(0).payload()).isEqualTo("{\"id\":\"0\"}");
        }
    }

    @Test
    void theChainStopsAtEachListenersClassAndAnEnvelopeKeepsItsText() {
        List<Object> others = new ArrayList<>();
        Object older = new Object() {
            @EventListener
            void first(PlacedV1 event) {
                others.add(event);
            }

            @EventListener
            void second(PlacedV2 event) {
                others.add(event);
            }

            @EventListener("placed.*")
            void third(EventEnvelope event) {
                others.addAll(List.of(event.payload(), event.payloadAs(Placed.class)));
            }
        };
        try (TestOutbox outbox = start(new Upgrades(), older)) {
            send(outbox, "placed.v1", new PlacedV1("1", 2));

            assertThat(others)
                    .containsExactly(
                            new PlacedV1("1", 2),
                            new PlacedV2("1", 200),
                            "{\"euros\":2,\"order\":\"1\"}",
                            new Placed("1", 200, "EUR"));
        }
    }

    @Test
    void aRenamedFieldIsMendedAndTheEnvelopeGivesTheIdAndTime() {
        try (TestOutbox outbox = start(new Upgrades())) {
            send(outbox, "paid", Map.of("total", 7));

            assertThat(shop.heard)
                    .containsExactly(new Paid(
                            outbox.published().get(0).eventId(), outbox.clock().instant(), 7));
        }
    }

    @Test
    void anUnreadablePayloadFailsAtOnceAndNamesTheFieldAndTheRemedy() {
        try (TestOutbox outbox = start()) {
            send(outbox, "paid", Map.of("eventId", "4111-secret", "total", 7));

            assertThat(outbox.failed().get(0).reason())
                    .contains("at cents is missing", "@Upcast")
                    .doesNotContain("4111");
            assertThat(outbox.thrown()).hasSize(1);
            assertThat(shop.heard).isEmpty();
        }
    }

    @Test
    void anUpcastThatThrowsIsTheListenersFailureAndIsTriedAgain() {
        try (TestOutbox outbox = start(new Upgrades())) {
            send(outbox, "placed.v1", new PlacedV1("1", -1));
            outbox.advance(Duration.ofMinutes(1));

            assertThat(outbox.failed().get(0).reason()).contains("Shop.placed", "no refunds");
            assertThat(outbox.thrown()).hasSize(3);
        }
    }

    @Test
    void noListenerSeesWhatAnotherChangesInItsRecord() {
        Object two = new Object() {
            @EventListener(subscription = "mail")
            void placed(Placed event) {
                shop.heard.add(event);
            }

            @EventListener
            void clearing(Listed event) {
                event.skus().clear();
            }

            @EventListener(order = 1)
            void listed(Listed event) {
                shop.heard.add(event);
            }
        };
        try (TestOutbox outbox = start(two)) {
            send(outbox, "placed", new Placed("3", 5, "CHF"));
            send(outbox, "listed", new Listed(List.of("tea")));

            assertThat(shop.heard.get(0)).isEqualTo(shop.heard.get(1));
            assertThat(shop.heard.get(2)).isEqualTo(new Listed(List.of("tea")));
        }
    }

    @Test
    void theKitReadsAFixtureThroughTheUpcastsAndFindsOneThatChangesACurrentPayload() {
        Object careless = new Object() {
            @Upcast("placed")
            JsonObject eurosToCents(JsonObject stored) {
                return Json.createObjectBuilder(stored)
                        .add("cents", stored.getInt("cents") * 100)
                        .build();
            }
        };
        try (TestOutbox outbox = start(new Upgrades(), careless)) {
            send(outbox, "paid", new Paid("e-1", Instant.EPOCH, 7));

            assertThat(outbox.assertReads(Paid.class, "{\"total\":7}").cents()).isEqualTo(7);
            assertThatThrownBy(() -> send(outbox, "placed", new Placed("3", 5, "CHF")))
                    .isInstanceOf(AssertionError.class)
                    .hasMessageContainingAll("must leave a current payload as it is", "eurosToCents", "\"cents\":500");
            assertThatThrownBy(() -> outbox.assertReads(Placed.class, "{\"cents\":5}"))
                    .hasMessageContaining("must leave a current payload as it is");
        }
    }

    @Test
    void aCycleAndASecondUpcastOfOneTypeStopTheDeployment() {
        Object back = new Object() {
            @Upcast
            PlacedV1 back(Placed event) {
                return new PlacedV1(event.order(), 0);
            }
        };
        Object second = new Object() {
            @Upcast
            Placed direct(PlacedV1 old) {
                return new Placed(old.order(), 0, "EUR");
            }
        };

        assertThatThrownBy(() -> start(new Upgrades(), back)).hasMessageContainingAll(".back cannot work", "cycle");
        assertThatThrownBy(() -> start(new Upgrades(), second))
                .hasMessageContainingAll(".direct", "Upgrades.toCents", "also turns the type \"placed.v1\"");
    }

    @Test
    void aMethodThatCannotBeAnUpcastStopsTheDeployment() {
        Object broken = new Object() {
            @Upcast
            JsonObject nameless(JsonObject stored) {
                return stored;
            }

            @Upcast
            void silent(PlacedV1 old) {}

            @Upcast("paid")
            Paid text(String json) {
                return new Paid(json, Instant.EPOCH, 0);
            }

            @Upcast("placed")
            Placed sameName(PlacedV2 old) {
                return new Placed(old.order(), 0, "EUR");
            }
        };

        assertThatThrownBy(() -> start(broken))
                .hasMessageContainingAll(
                        "nameless cannot work: a JsonObject names no event type",
                        "silent cannot work: it must return",
                        "text cannot work: its parameter",
                        "sameName cannot work: the upcasts go round");
    }

    private TestOutbox start(Object... beans) {
        return TestOutbox.builder().listeners(shop).listeners(beans).build();
    }

    private static void send(TestOutbox outbox, String type, Object payload) {
        outbox.publisher().publish(OutgoingEvent.of("orders", type, payload));
        outbox.drain();
    }
}
