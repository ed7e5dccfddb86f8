package io.outboxee.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.json.JsonObject;
import jakarta.json.bind.JsonbBuilder;
import jakarta.json.bind.JsonbException;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import jakarta.json.bind.config.BinaryDataStrategy;
import jakarta.json.bind.config.PropertyNamingStrategy;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.InetAddress;
import java.time.Instant;
import java.time.Year;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.atomic.AtomicLong;
import javax.xml.namespace.QName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reading gives the right value or fails, whoever wrote the JSON. */
public class ReadingTest {

    private final PayloadCodec codec = PayloadCodec.standard();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            map     | ["a","b"]                        | {0=a, 1=b}
            map     | []                               | {}
            map     | [{"key":"a","value":"b"}]        | {a=b}
            indexed | [{"sku":"a"},{"sku":"b"}]        | {0=Line[sku=a, count=null], 1=Line[sku=b, count=null]}
            any     | [{"key":"a","value":"b"}]        | {0={value=b, key=a}}
            byLine  | [{"key":{"sku":"a"},"value":2}]  | {Line[sku=a, count=null]=2}
            object  | ["a"]                            | {"0":"a"}
            list    | {"0":"a","2":"c"}                | [a, c]
            list    | {"2":"c","10":"k"}               | [c, k]
            list    | {}                               | []
            lines   | {"1":{"sku":"a"},"4":[]}         | [Line[sku=a, count=null], Line[sku=null, count=null]]
            nested  | {"3":[{"5":"x"}]}                | Optional[[{0=[x]}]]
            big     | 9223372036854775807              | 9223372036854775807
            big     | -9223372036854775808             | -9223372036854775808
            big     | 1.0e+17                          | 100000000000000000
            big     | "12"                             | 12
            small   | 10.0                             | 10
            huge    | 1.8446744073709552e+19           | 18446744073709552000
            text    | 5821                             | 5821
            flag    | "true"                           | true
            money   | "EUR"                            | EUR
            locale  | "de_CH"                          | de_CH
            year    | 2026                             | 2026
            """)
    void readsWhatPhpMeans(String field, String json, String expected) throws ReflectiveOperationException {
        Fields read = codec.read("{\"" + field + "\":" + json + "}", Fields.class);

        assertThat(Fields.class.getField(field).get(read)).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            big      | 18446744073709552000                  | big
            big      | 9223372036854775808                   | big
            big      | 1.8446744073709552e+19                | big
            big      | 1e999999999                           | big
            big      | 1e-999999999                          | big
            big      | 149.9                                 | big
            small    | 40000                                 | small
            maybe    | 4294967297                            | maybe
            ratio    | 1e40                                  | ratio
            ratio    | 1e-60                                 | ratio
            ratio    | "1e40"                                | ratio
            flag     | 1                                     | flag
            flag     | "yes"                                 | flag
            letter   | "abc"                                 | letter
            text     | ["a","b"]                             | text
            text     | []                                    | text
            list     | {"first":"a"}                         | list
            list     | "a"                                   | list
            map      | "a"                                   | map
            map      | [["a"]]                               | map[]
            byLine   | [1,2]                                 | byLine
            line     | [{"sku":"a"}]                         | line
            lines    | [{"count":2147483648}]                | lines[].count
            box      | {"value":2147483648}                  | box.value
            shape    | {"@type":"circle","radius":1.5}       | shape.radius
            cents    | 18446744073709552000                  | cents
            order_no | 2147483648                            | order_no
            """)
    void whatDoesNotFitFailsAndNamesThePlace(String field, String json, String path) {
        assertThatThrownBy(() -> codec.read("{\"" + field + "\":" + json + "}", Fields.class))
                .isInstanceOf(JsonbException.class)
                .hasMessageContaining(" at " + path + " does not fit");
    }

    @Test
    void anUnknownPropertyMayHoldAnything() {
        assertThat(codec.read("{\"sku\":\"a\",\"other\":[1e99],\"extra\":{}}", Line.class))
                .isEqualTo(new Line("a", null));
    }

    @ParameterizedTest
    @CsvSource({"[]", "' [ ] '", "{}"})
    void anEmptyListIsAnEmptyObject(String payload) {
        assertThat(codec.read(payload, Line.class)).isEqualTo(new Line(null, null));
    }

    // The instants are those that PHP 8.2 gives for noon in these zones.
    @ParameterizedTest
    @CsvSource({
        "2, KST, 03:30:00",
        "2, HDT, 21:30:00",
        "2, NDT, 14:30:52",
        "2, CET, 11:00:00",
        "3, CET, 10:00:00",
        "3, Asia/Seoul, 03:00:00",
        "1, +05:30, 06:30:00"
    })
    void aPhpDateIsTheInstantThatPhpHeld(int kind, String zone, String utc) {
        assertThat(codec.read(date(kind, zone), Fields.class).at).isEqualTo(Instant.parse("2026-07-01T" + utc + "Z"));
    }

    @Test
    void anUnknownAbbreviationIsNamed() {
        assertThatThrownBy(() -> codec.read(date(2, "AMT"), Fields.class))
                .hasMessageContaining("PHP date at at")
                .cause()
                .hasMessageContaining("AMT");
    }

    @Test
    void theJdksValueTypesComeBackFromWhatPlainJsonbWrites() throws Exception {
        Values fired = new Values(
                Currency.getInstance("EUR"),
                Locale.forLanguageTag("sr-Latn-RS"),
                Year.of(2026),
                MathContext.DECIMAL32,
                InetAddress.getLoopbackAddress(),
                new QName("urn:shop", "order"),
                TimeZone.getTimeZone("Europe/Berlin"),
                new AtomicLong(7),
                Map.of(Currency.getInstance("CHF"), Set.of(Locale.ROOT)));

        String json = codec.write(fired);

        try (var plain = JsonbBuilder.create()) {
            assertThat(json).isEqualTo(plain.toJson(fired));
        }
        Values read = codec.read(json, Values.class);
        assertThat(read.counter()).hasValue(7);
        assertThat(read).hasToString(fired.toString());
        assertThat(Checked.warning(Values.class).deploy().fire(fired).warnings).isEmpty();
        assertThat(codec.read("{\"currency\":null}", Values.class).currency()).isNull();
    }

    @Test
    void theApplicationsAdapterForAJdkTypeWins() {
        PayloadCodec customized = new PayloadCodec(List.of(config -> config.withAdapters(new Numeric())));

        assertThat(customized.read("{\"currency\":978}", Values.class).currency())
                .hasToString("EUR");
        assertThat(codec.read("{\"currency\":978}", Annotated.class).currency()).hasToString("EUR");
    }

    @Test
    void aNamingStrategyAndBase64AreFollowed() {
        PayloadCodec snake = new PayloadCodec(
                List.of(config -> config.withPropertyNamingStrategy(PropertyNamingStrategy.LOWER_CASE_WITH_UNDERSCORES)
                        .withBinaryDataStrategy(BinaryDataStrategy.BASE_64)));
        Fields fired = new Fields();
        fired.money = Currency.getInstance("EUR");
        fired.bytes = new byte[] {1, 2};

        assertThat(snake.read(snake.write(fired), Fields.class))
                .extracting(read -> read.money, read -> read.bytes)
                .containsExactly(fired.money, fired.bytes);
        assertThatThrownBy(() -> snake.read("{\"by_line\":[1]}", Fields.class)).hasMessageContaining("at by_line");
    }

    @Test
    void aPhpDateReachesAnAdapterAsText() {
        assertThat(codec.read(date(3, "UTC"), Annotated.class).at()).isEqualTo("2026-07-01T12:00:00Z!");
    }

    private static String date(int kind, String zone) {
        return """
                {"at":{"date":"2026-07-01 12:00:00.000000","timezone_type":%d,"timezone":"%s"}}""".formatted(kind, zone);
    }

    public record Line(String sku, Integer count) {}

    public static class Box<T> {
        public T value;
    }

    @JsonbTypeInfo(@JsonbSubtype(alias = "circle", type = Circle.class))
    public interface Shape {}

    public record Circle(int radius) implements Shape {}

    public static class Fields {
        public Map<String, String> map;
        public Map<Integer, Line> indexed;
        public Map<String, Object> any;
        public Map<Line, Integer> byLine;
        public JsonObject object;
        public List<String> list;
        public List<Line> lines;
        public Optional<List<Map<String, Set<String>>>> nested;
        public Line line;
        public Box<Integer> box;
        public Shape shape;
        public Long big;
        public Short small;
        public OptionalInt maybe;
        public BigInteger huge;
        public Float ratio;
        public Boolean flag;
        public Character letter;
        public String text;
        public byte[] bytes;
        public Instant at;
        public Currency money;
        public Locale locale;
        public Year year;

        @JsonbTypeAdapter(Numeric.class)
        public Currency cents;

        @JsonbProperty("order_no")
        public void setNumber(int number) {}
    }

    public record Values(
            Currency currency,
            Locale locale,
            Year year,
            MathContext context,
            InetAddress address,
            QName name,
            TimeZone zone,
            AtomicLong counter,
            Map<Currency, Set<Locale>> markets) {}

    public record Annotated(
            @JsonbTypeAdapter(Numeric.class) Currency currency,
            @JsonbTypeAdapter(Exclaiming.class) String at) {}

    public static class Numeric implements JsonbAdapter<Currency, Integer> {
        @Override
        public Integer adaptToJson(Currency currency) {
            return currency.getNumericCode();
        }

        @Override
        public Currency adaptFromJson(Integer code) {
            return Currency.getInstance(code == 978 ? "EUR" : "XXX");
        }
    }

    public static class Exclaiming implements JsonbAdapter<String, String> {
        @Override
        public String adaptToJson(String text) {
            return text;
        }

        @Override
        public String adaptFromJson(String text) {
            return text + "!";
        }
    }
}
