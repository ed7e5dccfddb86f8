package io.outboxee.internal.payload;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.outboxee.internal.config.PayloadCheckMode;
import io.outboxee.spi.JsonbCustomizer;
import jakarta.json.Json;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import jakarta.json.bind.config.PropertyNamingStrategy;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A class that no listener reads must be written whole, and nothing more is asked of it. */
public class WrittenFieldsTest {

    private static final String SECRET = "4111-secret";

    static Stream<Arguments> dropped() {
        return Stream.of(
                arguments(new Partly(), "at hidden, the field"),
                arguments(new Twins(), "at second, the field"),
                arguments(new Holder<>(new Partly()), "at value.hidden, "),
                arguments(new Holder<>(Optional.of(List.of(1, new Partly()))), "at value[].hidden, "),
                arguments(new Holder<>(new Partly[] {new Partly()}), "at value[].hidden, "),
                arguments(Map.of(SECRET, Set.of(new Partly())), "at [][].hidden, "),
                arguments(Map.of(DayOfWeek.MONDAY, new Partly()), "at [].hidden, "),
                arguments(Map.of(new Holder<>(1), new Partly()), "at [].hidden, "),
                arguments(new Holder<>(List.of(new PayloadCheckTest.Page<>())), "at value[], only the elements"));
    }

    @ParameterizedTest
    @MethodSource
    void dropped(Object event, String loss) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> refusing(PayloadCodec.standard()).fire(event))
                .withMessageContaining(loss)
                .withMessageNotContaining(SECRET);
    }

    static Stream<Object> whole() {
        return Stream.of(
                new Unusual(),
                new Holder<>(new PayloadCheckTest.Card()),
                new Holder<>(Map.of("count", 7, "tags", Set.of("a"), "at", Instant.EPOCH)),
                new Holder<>(Json.createObjectBuilder().add("a", 1).build()),
                new Holder<>(Currency.getInstance("EUR")),
                List.of(new Unusual(), new int[] {1}));
    }

    @ParameterizedTest
    @MethodSource
    void whole(Object event) {
        List<JsonbCustomizer> namings = List.of(
                config -> {},
                config -> config.withPropertyNamingStrategy(PropertyNamingStrategy.LOWER_CASE_WITH_UNDERSCORES),
                config -> config.withPropertyNamingStrategy(name -> "x_" + name));

        for (JsonbCustomizer naming : namings) {
            assertThatCode(() -> refusing(new PayloadCodec(List.of(naming))).fire(event))
                    .doesNotThrowAnyException();
        }
    }

    @Test
    void whatAnAdapterWritesIsLeftToIt() {
        PayloadCodec adapted = new PayloadCodec(List.of(config -> config.withAdapters(new AsMap())));

        assertThatCode(() -> refusing(adapted).fire(new Holder<>(new Partly()))).doesNotThrowAnyException();
    }

    private static Checked refusing(PayloadCodec codec) {
        return Checked.listeningFor(PayloadCheckMode.REFUSE, codec);
    }

    public record Holder<T>(T value) {}

    public static class Partly {
        public int shown = 1;
        String hidden = SECRET;
    }

    /** The value of the field that is dropped is in the JSON, but for another field. */
    public static class Twins {
        public String first = SECRET;
        String second = SECRET;
    }

    /** It cannot be read back, and hardly any of its fields is written under its own name. */
    public static class Unusual {
        private final boolean isPaid = true;
        private final String storedOrderId = "7";
        String unset;
        Optional<String> absent = Optional.empty();
        transient String cache = SECRET;

        @JsonbProperty("day")
        @JsonbDateFormat("dd.MM.yyyy")
        public LocalDate bookedOn = LocalDate.EPOCH;

        @JsonbTypeAdapter(AsMap.class)
        public Partly adapted = new Partly();

        public boolean isPaid() {
            return isPaid;
        }

        public String getOrderId() {
            return storedOrderId;
        }
    }

    public static class AsMap implements JsonbAdapter<Partly, Map<String, String>> {
        @Override
        public Map<String, String> adaptToJson(Partly partly) {
            return Map.of("summary", partly.shown + partly.hidden);
        }

        @Override
        public Partly adaptFromJson(Map<String, String> json) {
            return new Partly();
        }
    }
}
