package io.outboxee.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.DataSubject;
import io.outboxee.DomainEvent;
import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.EventType;
import io.outboxee.IncompleteErasure;
import io.outboxee.OnRebuild;
import io.outboxee.OutgoingEvent;
import io.outboxee.PermanentFailure;
import io.outboxee.Personal;
import io.outboxee.Upcast;
import io.outboxee.spi.PayloadMapper;
import jakarta.json.Json;
import jakarta.json.JsonArray;
import jakarta.json.JsonObject;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import java.io.StringReader;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which values an erasure makes null. */
public class PersonalValuesTest {
    private final List<Object> heard = new ArrayList<>();

    public interface OfCustomer {
        @DataSubject
        UUID customer();
    }

    public record Guest(@DataSubject Long id, @Personal String name) {}

    @JsonbTypeInfo({
        @JsonbSubtype(alias = "person", type = Person.class),
        @JsonbSubtype(alias = "firm", type = Firm.class)
    })
    public interface Payer {}

    public record Person(@Personal String name) implements Payer {}

    public record Firm(String name) implements Payer {}

    public record Note(@Personal String text, List<Note> replies) {}

    @EventType("booked")
    public record Booked(
            UUID customer,
            @Personal @JsonbProperty("e-mail") String address,
            Map<String, List<Guest>> rooms,
            List<Payer> payers,
            Note note)
            implements OfCustomer {}

    @Test
    void aValueBelongsToTheNearestSubjectAtAnyDepth() {
        UUID ann = UUID.randomUUID();
        try (TestOutbox outbox = TestOutbox.builder().build()) {
            outbox.event(Booked.class)
                    .fire(new Booked(
                            ann,
                            "ann@example.com",
                            Map.of(
                                    "12",
                                    List.of(new Guest(7L, "Bob"), new Guest(8L, "Cy"), new Guest(null, "a child"))),
                            List.of(new Person("Ann"), new Firm("Acme")),
                            new Note("late", List.of(new Note("very", List.of())))));

            assertThat(outbox.erase("7")).isOne();
            assertThat(outbox.published().get(0).payload())
                    .doesNotContain("Bob")
                    .contains("Cy", "a child", "ann@");
            assertThat(outbox.erase(ann.toString().toUpperCase(Locale.ROOT))).isOne();

            assertThat(outbox.published(Booked.class))
                    .containsExactly(new Booked(
                            ann,
                            null,
                            Map.of("12", List.of(new Guest(7L, null), new Guest(8L, "Cy"), new Guest(null, null))),
                            List.of(new Person(null), new Firm("Acme")),
                            new Note(null, List.of(new Note(null, List.of())))));
        }
    }

    @Test
    void aRowTellsItsOwnFieldsWhereNoClassIsKnownForItsType() {
        try (TestOutbox outbox =
                TestOutbox.builder().config("relay.events", "*").build()) {
            outbox.publisher()
                    .publish(OutgoingEvent.of("crm", "guest.listed", Map.of("guests", List.of(new Guest(7L, "Bob")))));

            assertThat(outbox.erase("7")).isOne();

            outbox.drain();
            assertThat(outbox.relayed())
                    .map(EventEnvelope::payload)
                    .containsExactly("{\"guests\":[{\"id\":7,\"name\":null}]}");
        }
    }

    public record Reminder(String eventId, Instant occurredAt, Guest guest) implements DomainEvent {
        @Override
        public Optional<String> partitionKey() {
            return Optional.of("stay");
        }
    }

    @Test
    void aScheduledEventComesDueWithItsNulls() {
        try (TestOutbox outbox =
                TestOutbox.builder().config("relay.events", "*").build()) {
            Instant now = outbox.clock().instant();
            outbox.publisher().schedule(new Reminder("1", now, new Guest(7L, "Bob")), now.plusSeconds(60));

            assertThat(outbox.erase("7")).isOne();

            outbox.advance(Duration.ofMinutes(1));
            assertThat(outbox.relayed())
                    .map(event -> event.payloadAs(Reminder.class))
                    .containsExactly(new Reminder("1", now, new Guest(7L, null)))
                    .isEqualTo(outbox.published(Reminder.class));
        }
    }

    @EventType("joined.v1")
    public record JoinedV1(int number, String first, String last, String plan) {}

    @EventType("joined")
    public record Joined(
            @DataSubject String customerId,
            @Personal String name,
            @Personal LocalDate born,
            String plan) {}

    class Members {
        @EventListener(id = "members", idempotent = true)
        void on(Joined event) {
            heard.add(event);
        }

        @Upcast
        Joined fromV1(JoinedV1 old) {
            String name = old.first() == null ? null : old.first() + " " + old.last();
            return new Joined("C-" + old.number(), name, null, old.plan());
        }

        @Upcast("joined")
        JsonObject flatten(JsonObject stored) {
            return stored.getInt("version", 2) != 1
                    ? stored
                    : Json.createObjectBuilder()
                            .add("customerId", stored.get("who"))
                            .add("born", stored.getJsonObject("details").get("birthday"))
                            .addNull("name")
                            .add("plan", stored.get("plan"))
                            .build();
        }
    }

    @Test
    void oldRowsWithNoMarksLoseTheValuesThatTheirUpcastsTurnIntoPersonalOnes() {
        try (TestOutbox outbox = TestOutbox.builder().listeners(new Members()).build()) {
            outbox.event(JoinedV1.class).fire(new JoinedV1(7, "Ann", "Lee", "gold"));
            outbox.event(JoinedV1.class).fire(new JoinedV1(8, "Bob", "Ray", "tin"));
            outbox.publisher()
                    .publish(OutgoingEvent.of(
                            "crm",
                            "joined",
                            Map.of(
                                    "version",
                                    1,
                                    "who",
                                    "C-7",
                                    "details",
                                    Map.of("birthday", "1990-01-31"),
                                    "plan",
                                    "iron")));

            assertThat(outbox.erase("C-7")).isEqualTo(2);

            outbox.drain();
            assertThat(heard)
                    .containsExactly(
                            new Joined("C-7", null, null, "gold"),
                            new Joined("C-8", "Bob Ray", null, "tin"),
                            new Joined("C-7", null, null, "iron"));
            assertThat(outbox.published())
                    .map(EventEnvelope::payload)
                    .noneMatch(json -> json.matches(".*(Ann|Lee|1990).*"));
        }
    }

    @EventType("shipped.v1")
    public record ShippedV1(String user, String nick, String door, int parcels) {}

    @EventType("shipped")
    public record Shipped(
            @DataSubject String customerId,
            @Personal String name,
            @Personal String house,
            int parcels) {}

    class Shipments {
        @EventListener(id = "shipments", idempotent = true)
        void on(Shipped event) {
            heard.add(event);
        }

        @Upcast
        Shipped fromV1(ShippedV1 old) {
            return new Shipped(old.user(), old.nick(), old.door(), old.parcels());
        }

        @OnRebuild
        void clear() {
            heard.clear();
        }
    }

    @Test
    void aValueThatEqualsAPersonalOneByChanceStays() {
        try (TestOutbox outbox = TestOutbox.builder().listeners(new Shipments()).build()) {
            outbox.event(ShippedV1.class).fire(new ShippedV1("ann", "Ann", "2", 2));

            assertThat(outbox.erase("ann")).isOne();

            outbox.drain();
            assertThat(heard).containsExactly(new Shipped("ann", null, null, 2));
        }
    }

    @EventType("sent")
    public record Sent(
            @DataSubject String payerId,
            @DataSubject String payeeId,
            @Personal String note,
            int cents) {}

    @Test
    void anUnreadableEventIsAStrangersOnlyIfNoSubjectFieldIsMissing() {
        Object listener = new Object() {
            @EventListener
            void on(Sent event) {}
        };
        try (TestOutbox outbox = TestOutbox.builder().listeners(listener).build()) {
            outbox.publisher()
                    .publish(OutgoingEvent.of("bank", "sent", Map.of("payerId", "7", "payeeId", "8", "euros", 42)));
            assertThat(outbox.erase("42")).isZero();

            outbox.publisher()
                    .publish(OutgoingEvent.of("bank", "sent", Map.of("payerId", "7", "to", "42", "note", "rent")));
            assertThatThrownBy(() -> outbox.erase("42")).isInstanceOf(IncompleteErasure.class);
        }
    }

    @Test
    void aRebuildSkipsTheRepeatsOfAnErasedEventButNotAnotherWithItsId() {
        try (TestOutbox outbox = TestOutbox.builder().listeners(new Shipments()).build()) {
            for (int parcels : List.of(1, 1, 1, 2)) {
                outbox.publisher()
                        .publish(OutgoingEvent.of("crm", "shipped", new Shipped("ann", "Ann", "9", parcels))
                                .withId("1"));
                outbox.drain();
            }
            assertThat(outbox.failed()).hasSize(1);
            outbox.replay();
            assertThat(heard).hasSize(2);
            outbox.erase("ann");

            outbox.subscriptions().rebuild("default");

            outbox.drain();
            assertThat(heard)
                    .containsExactlyInAnyOrder(new Shipped("ann", null, null, 1), new Shipped("ann", null, null, 2));
            assertThat(outbox.failed()).isEmpty();
        }
    }

    @Test
    void aMapperMayNameTheValuesAsItLikes() {
        PayloadMapper positions = new PayloadMapper() {
            @Override
            public String write(Object payload) {
                Joined event = (Joined) payload;
                return Json.createArrayBuilder(Arrays.asList(event.customerId(), event.name(), event.plan()))
                        .build()
                        .toString();
            }

            @Override
            public Object read(String json, Type type) {
                JsonArray values = Json.createReader(new StringReader(json)).readArray();
                return new Joined(
                        values.getString(0, null), values.getString(1, null), null, values.getString(2, null));
            }
        };
        try (TestOutbox outbox = TestOutbox.builder().mapper(positions).build()) {
            outbox.event(Joined.class).fire(new Joined("C-7", "Ann", null, "gold"));

            assertThat(outbox.erase("C-7")).isOne();

            assertThat(outbox.published().get(0).payload()).isEqualTo("[\"C-7\",null,\"gold\"]");
        }
    }

    @Test
    void anErasedEventIsNeverAmbiguousButOneThatWasReplayedAsAmbiguousArrives() {
        try (TestOutbox outbox = TestOutbox.builder().listeners(new Members()).build()) {
            Consumer<String> join = plan -> outbox.publisher()
                    .publish(OutgoingEvent.of("crm", "joined", new Joined("C-7", "Ann", null, plan))
                            .withId("1"));
            join.accept("gold");
            join.accept("tin");
            outbox.drain();
            assertThat(outbox.failed()).hasSize(1);
            join.accept("gold");

            assertThat(outbox.erase("C-7")).isEqualTo(3);

            join.accept("iron");
            outbox.replay();
            outbox.redeliver();
            assertThat(outbox.failed()).isEmpty();
            assertThat(heard)
                    .containsExactly(new Joined("C-7", "Ann", null, "gold"), new Joined("C-7", null, null, "tin"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"default", "other"})
    void theErrorOfACallThatWasRunningIsWithheld(String relaysIn) {
        try (TestOutbox outbox = TestOutbox.builder()
                .config("relay.subscription", relaysIn)
                .config("relay.events", "*")
                .listener(kit -> new Object() {
                    @EventListener
                    void on(Joined event) {
                        kit.erase("C-7");
                        throw new PermanentFailure("no good: " + event.name());
                    }
                })
                .build()) {
            outbox.event(Joined.class).fire(new Joined("C-7", "Ann", null, "gold"));
            outbox.drain();

            assertThat(outbox.failed()).hasSize(1);
            assertThat(outbox.erase("C-7"))
                    .as("events with a value or an error left")
                    .isZero();
        }
    }

    public record Age(@Personal int years) {}

    @EventType
    public record Aged(@DataSubject String id, List<Age> ages) {}

    @EventType
    public record Nobodys(Person person) {}

    @EventType
    public record Vague(@DataSubject Guest guest) {}

    @Test
    void marksThatCannotWorkStopTheDeploymentAndTheFiring() {
        Object listeners = new Object() {
            @EventListener
            void aged(Aged event) {}

            @EventListener
            void nobodys(Nobodys event) {}

            @EventListener
            void vague(Vague event) {}
        };
        assertThatThrownBy(TestOutbox.builder().listeners(listeners)::build)
                .hasMessageContainingAll(
                        "Age.years cannot work: a primitive cannot be made null. Declare it as Integer",
                        "Nobodys cannot work: the event has no @DataSubject",
                        "Vague.guest cannot work: it holds several values");
        try (TestOutbox outbox = TestOutbox.builder().build()) {
            assertThatThrownBy(() -> outbox.event(Nobodys.class).fire(new Nobodys(null)))
                    .hasMessageContaining("no @DataSubject");
            assertThatThrownBy(() -> outbox.erase(" ")).hasMessage("subject is missing or blank");
        }
    }
}
