package io.outboxee.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.internal.payload.ReadingTest.Exclaiming;
import jakarta.json.bind.JsonbBuilder;
import jakarta.json.bind.annotation.JsonbCreator;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A plain record is read without JSON-B, and must get just what JSON-B would give it. */
public class PlainRecordsTest {

    private final PayloadCodec codec = PayloadCodec.standard();
    private final PlainRecords plain = new PlainRecords(codec.mappings());

    public enum Colour {
        RED {},
        GREEN
    }

    public record Line(String sku, List<Integer> sizes) {}

    public record Basket(@JsonbProperty("basket_id") String id, List<Line> lines, Set<Colour> colours) {}

    public record Numbers(
            byte tiny,
            Short small,
            int usual,
            long large,
            float rough,
            Double exact,
            BigInteger huge,
            BigDecimal money,
            OptionalInt count,
            OptionalLong total,
            OptionalDouble ratio,
            boolean flag,
            char letter) {}

    public record Texts(
            UUID id,
            URI link,
            Instant at,
            Duration took,
            Period term,
            LocalDate day,
            LocalTime time,
            LocalDateTime local,
            OffsetTime clock,
            OffsetDateTime offset,
            ZonedDateTime zoned,
            YearMonth month,
            MonthDay birthday,
            ZoneId zone,
            ZoneOffset shift) {}

    public record Stamp(Instant at) {}

    public record Sized(int size, OptionalInt limit) {}

    public record Paid(LocalDate day) {
        @JsonbCreator
        public Paid(@JsonbProperty("day") @JsonbDateFormat("yyyy-dd-MM") LocalDate day) {
            this.day = day;
        }
    }

    public record Labelled(String label) {
        @JsonbCreator
        public Labelled(@JsonbProperty("label") @JsonbTypeAdapter(Exclaiming.class) String label) {
            this.label = label;
        }
    }

    @Test
    void annotationsOnAConstructorsParameterAreHeeded() {
        assertThat(codec.read("{\"day\":\"2026-03-04\"}", Paid.class).day()).isEqualTo("2026-04-03");
        assertThat(codec.read("{\"label\":\"tea\"}", Labelled.class).label()).isEqualTo("tea!");
    }

    static Stream<Object> usual() {
        ZonedDateTime time = ZonedDateTime.parse("2026-10-25T02:30:00.000000120+01:00[Europe/Berlin]");
        return Stream.of(
                basket(),
                new Basket("", Arrays.asList(null, new Line(null, null)), null),
                new Numbers(
                        Byte.MIN_VALUE,
                        Short.MAX_VALUE,
                        0,
                        Long.MIN_VALUE,
                        0.1f,
                        Double.MIN_VALUE,
                        BigInteger.TEN.pow(30),
                        new BigDecimal("0.00"),
                        OptionalInt.of(1),
                        OptionalLong.of(2),
                        OptionalDouble.of(1 / 3.0),
                        true,
                        '"'),
                new Texts(
                        new UUID(1, 2),
                        URI.create("urn:a"),
                        time.toInstant(),
                        Duration.ofMillis(1500),
                        Period.ofDays(3),
                        time.toLocalDate(),
                        time.toLocalTime(),
                        time.toLocalDateTime(),
                        time.toOffsetDateTime().toOffsetTime(),
                        time.toOffsetDateTime(),
                        time,
                        YearMonth.from(time),
                        MonthDay.from(time),
                        time.getZone(),
                        time.getOffset()));
    }

    @ParameterizedTest
    @MethodSource
    void usual(Object event) throws Exception {
        String json = codec.write(event);
        try (var jsonb = JsonbBuilder.create()) {
            assertThat(read(json, event.getClass())).isEqualTo(event).isEqualTo(jsonb.fromJson(json, event.getClass()));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-03-04T09:15:07Z",
                "0001-12-31T23:59:59.5Z",
                "2028-02-29T00:00:00.000000001Z",
                "+10000-01-01T00:00:00Z"
            })
    void anInstantIsTheOneThatTheJdkParses(String text) {
        assertThat(read("{\"at\":\"" + text + "\"}", Stamp.class)).isEqualTo(new Stamp(Instant.parse(text)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"size":null,"limit":1}
            {"size":1.5,"limit":1}
            {"size":2147483648,"limit":1}
            {"size":1,"limit":1,"Size":2}
            {"limit":1,"other":2}
            """)
    void whatMustFailIsLeftToTheFullRules(String json) {
        assertThat(read(json, Sized.class)).isNull();
        assertThatThrownBy(() -> codec.read(json, Sized.class)).hasMessageContaining(" at size");
    }

    @Test
    void anEmptyOptionalAndAFurtherMemberAreRead() {
        assertThat(codec.read("{\"size\":1,\"limit\":null}", Sized.class)).isEqualTo(new Sized(1, OptionalInt.empty()));
        assertThat(read("{\"size\":1,\"limit\":2,\"other\":3}", Sized.class))
                .isEqualTo(new Sized(1, OptionalInt.of(2)));
    }

    @Test
    void aChangeToOneListenersRecordReachesNoOther() {
        ParsedPayload shared = new ParsedPayload(null, ParsedPayload.parse(codec.write(basket())));
        Basket first = (Basket) codec.read(shared, Basket.class, null);
        first.lines().get(0).sizes().clear();
        first.colours().clear();

        assertThat(codec.read(shared, Basket.class, null)).isEqualTo(basket());
    }

    private Object read(String json, Class<?> type) {
        return plain.read(ParsedPayload.parse(json), type);
    }

    private static Basket basket() {
        return new Basket("b-1", List.of(new Line("TEA", List.of(1, 2))), Set.of(Colour.RED, Colour.GREEN));
    }
}
