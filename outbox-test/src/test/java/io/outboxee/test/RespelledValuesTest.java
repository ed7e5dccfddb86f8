package io.outboxee.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.DataSubject;
import io.outboxee.EventListener;
import io.outboxee.EventType;
import io.outboxee.IncompleteErasure;
import io.outboxee.OutgoingEvent;
import io.outboxee.Personal;
import io.outboxee.Upcast;
import jakarta.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Erasure where an upcast or a constructor spells a value in another way than the stored payload does. */
public class RespelledValuesTest {
    private final List<Object> heard = new ArrayList<>();

    public enum Diet {
        VEGAN,
        HALAL,
        UNKNOWN
    }

    @EventType("seated")
    public record Seated(
            @DataSubject String guest, @Personal Diet diet, String menu, Integer cents) {}

    /** Each upcast has its own way with a code that it does not know, and with null. */
    class Seating {
        private final Map<String, Diet> diets = Map.of("V", Diet.VEGAN, "H", Diet.HALAL);

        @EventListener
        void on(Seated event) {
            heard.add(event);
        }

        @Upcast("seated.lenient")
        Seated lenient(JsonObject old) {
            return new Seated(old.getString("who", null), diets.get(old.getString("code", "")), "A", 1);
        }

        @Upcast("seated.menu")
        Seated withMenu(JsonObject old) {
            return new Seated(
                    old.getString("who", null), diets.get(old.getString("code", "")), old.getString("menu", null), 1);
        }

        @Upcast("seated.strict")
        Seated strict(JsonObject old) {
            Diet diet = old.isNull("code") ? Diet.UNKNOWN : Objects.requireNonNull(diets.get(old.getString("code")));
            return new Seated(old.getString("who", null), diet, diet == Diet.UNKNOWN ? "A" : "B", 1);
        }

        @Upcast("seated.versioned")
        Seated versioned(JsonObject old) {
            boolean isOld = old.getInt("version", 2) == 1;
            Diet diet = isOld ? diets.get(old.getString("code", "")) : null;
            return new Seated(old.getString("who", null), diet, "A", isOld ? 1 : 100);
        }

        @Upcast("seated.rigid")
        Seated rigid(JsonObject old) {
            return new Seated(
                    old.getString("who", null), Objects.requireNonNull(diets.get(old.getString("code"))), "A", 1);
        }
    }

    @ParameterizedTest
    @CsvSource({"lenient,", "strict,UNKNOWN", "versioned,"})
    void anEnumThatAnUpcastRespellsIsErased(String upcast, Diet left) {
        try (TestOutbox outbox = seated(upcast)) {
            assertThat(outbox.erase("ann")).isOne();
            assertThat(outbox.erase("ann")).isZero();
            outbox.drain();

            assertThat(heard).containsExactly(new Seated("ann", left, "A", 1));
            assertThat(outbox.published().get(0).payload()).contains("\"code\":null", "\"version\":1");
        }
    }

    @Test
    void aValueThatNoChangeCanTraceIsReported() {
        try (TestOutbox outbox = seated("rigid")) {
            assertThatThrownBy(() -> outbox.erase("ann")).isInstanceOf(IncompleteErasure.class);
            assertThat(outbox.erase("bob")).isZero();
        }
    }

    public enum Party {
        PERSON,
        FIRM
    }

    @EventType("signed")
    public record Signed(
            @DataSubject String who, Party party, @Personal String name) {}

    @EventType("housed")
    public record Housed(
            @DataSubject String who, Party party, @Personal String street) {
        public Housed {
            Objects.requireNonNull(party);
            street = Objects.requireNonNullElse(street, "");
        }
    }

    @Test
    void anEnumThatIsNotPersonalStaysAndRaisesNoDoubt() {
        Object listener = new Object() {
            @EventListener
            void on(Signed event) {
                heard.add(event);
            }

            @Upcast("signed.v1")
            Signed fromV1(JsonObject old) {
                Party party = old.isNull("party") ? null : Party.valueOf(old.getString("party"));
                String name = party == Party.PERSON ? "Dr " + old.getString("name", "") : null;
                return new Signed(old.getString("who", null), party, name);
            }
        };
        try (TestOutbox outbox = TestOutbox.builder().listeners(listener).build()) {
            outbox.publisher()
                    .publish(OutgoingEvent.of(
                            "crm", "signed.v1", Map.of("who", "ann", "party", "PERSON", "name", "Ann Lee")));
            outbox.event(Housed.class).fire(new Housed("ann", Party.FIRM, "Elm Street"));

            assertThat(outbox.erase("ann")).isEqualTo(2);
            assertThat(outbox.erase("ann")).isZero();
            outbox.drain();

            assertThat(heard).containsExactly(new Signed("ann", Party.PERSON, "Dr "));
            assertThat(outbox.published(Housed.class)).containsExactly(new Housed("ann", Party.FIRM, ""));
        }
    }

    @Test
    void aCodeIsErasedThoughAValueThatIsNotPersonalEqualsIt() {
        try (TestOutbox outbox = TestOutbox.builder().listeners(new Seating()).build()) {
            outbox.publisher()
                    .publish(OutgoingEvent.of("crm", "seated.menu", Map.of("who", "ann", "code", "H", "menu", "H")));

            assertThat(outbox.erase("ann")).isOne();
            outbox.drain();

            assertThat(heard).containsExactly(new Seated("ann", null, "H", 1));
        }
    }

    private TestOutbox seated(String upcast) {
        TestOutbox outbox = TestOutbox.builder().listeners(new Seating()).build();
        outbox.publisher()
                .publish(OutgoingEvent.of("crm", "seated." + upcast, Map.of("who", "ann", "code", "H", "version", 1)));
        return outbox;
    }
}
