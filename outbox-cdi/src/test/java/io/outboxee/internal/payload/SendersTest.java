package io.outboxee.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.log.LogText;
import jakarta.json.bind.JsonbException;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbCreator;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A listener gets the values that were sent, however they are spelt, or the failure names the field. */
public class SendersTest {

    private static final String SECRET = "4111-secret";
    private static final Instant ISSUED = Instant.parse("2026-03-04T09:15:00Z");
    private static final Invoice INVOICE = new Invoice("A-17", 4250, State.PARTLY_PAID, ISSUED);

    private final PayloadCodec codec = PayloadCodec.standard();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"InvoiceId":"A-17","AmountCents":4250,"State":"PartlyPaid","IssuedAt":"2026-03-04T11:15:00.0000000+02:00"}
            {"invoice_id":"A-17","amount_cents":4250,"state":"partly_paid","issued_at":"2026-03-04 09:15:00+00:00"}
            {"invoice-id":"A-17","amount-cents":" 4250","state":"partly-paid ","issued-at":"2026-03-04T09:15Z"}
            {"INVOICE_ID":"A-17","AMOUNTCENTS":4250.0,"STATE":"Partly paid","ISSUED AT":"2026-03-04T09:15:00Z","x":1}
            """)
    void otherSpellingsGiveTheValuesAtEveryDepth(String json) {
        Nest nest = codec.read("""
                {"List":[%1$s],"MAP":{"open":%1$s},"maybe":%1$s,"Array":[%1$s],"box":{"Value":%1$s},
                 "Old-Name":%1$s,"adapted":%1$s,"bean":%1$s,"created":%1$s,
                 "paper":{"@Type":"BILL","Invoice":%1$s}}""".formatted(json), Nest.class);

        assertThat(codec.read(json, Invoice.class)).isEqualTo(INVOICE);
        assertThat(List.of(
                        nest.list().get(0),
                        nest.map().get(State.OPEN),
                        nest.maybe().orElseThrow(),
                        nest.array()[0],
                        nest.box().value,
                        nest.renamed(),
                        nest.adapted().invoice,
                        ((Bill) nest.paper()).invoice()))
                .containsOnly(INVOICE);
        assertThat(nest.bean()).usingRecursiveComparison().isEqualTo(INVOICE);
        assertThat(nest.created().cents).isEqualTo(4250);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"number":"4111-secret","amountCents":1}             | field at %sinvoiceId is missing, and the unknown member "number"
            {"invoiceId":"a","amountCents":1,"status":"open"}    | field at %sstate is missing, and the unknown member "status"
            {"invoiceId":"4111-secret"}                          | long at %samountCents is missing
            {"invoiceId":"a","amountCents":null}                 | null at %samountCents does not fit long
            {"amountCents":"4111-secret"}                        | string at %samountCents does not fit long
            {"amountCents":1,"amount_cents":2}                   | both fit the field at %samountCents
            {"amountCents":1,"amountCents":2}                    | the member "amountCents" twice
            {"amountCents":1,"state":"4111-secret"}              | at %sstate does not fit
            {"amountCents":1,"issuedAt":"2026-03-04 09:15:00"}   | at %sissuedAt does not fit java.time.Instant, which is written like
            {"messageId":"m-1","message":{"amountCents":1}}      | are not those of
            {"schema":{},"payload":{"amountCents":1}}            | are not those of
            "4111-secret"                                        | The string at
            [{"amountCents":1}]                                  | The array at
            []                                                   | long at %samountCents is missing
            """)
    void whatWouldArriveChangedFailsAndNamesThePlace(String json, String problem) {
        Map<String, Runnable> places = Map.of(
                "", () -> codec.read(json, Invoice.class),
                "list[].", () -> codec.read("{\"list\":[" + json + "]}", Nest.class),
                "map[].", () -> codec.read("{\"map\":{\"OPEN\":" + json + "}}", Nest.class),
                "bean.", () -> codec.read("{\"bean\":" + json + "}", Nest.class),
                "adapted.", () -> codec.read("{\"adapted\":" + json + "}", Nest.class),
                "paper.invoice.",
                        () -> codec.read("{\"paper\":{\"@type\":\"bill\",\"invoice\":" + json + "}}", Nest.class));

        places.forEach((path, read) -> {
            Throwable failure = catchThrowable(read::run);
            assertThat(failure).as(path).isInstanceOf(JsonbException.class);
            assertThat(LogText.describe(failure))
                    .contains(problem.replace("%s", path), "@Upcast")
                    .doesNotContain(SECRET);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            instant  | 2026-03-04 11:15:00+0200              | 2026-03-04T09:15:00Z
            instant  | 2026-03-04 11:15:00.25+02             | 2026-03-04T09:15:00.250Z
            instant  | 2026-03-04t09:15:00,5z                | 2026-03-04T09:15:00.500Z
            instant  | 2026/3/4 9:15 UTC                     | 2026-03-04T09:15:00Z
            instant  | 2026-03-04 10:15:00 +0100 CET         | 2026-03-04T09:15:00Z
            instant  | 20260304T091500Z                      | 2026-03-04T09:15:00Z
            instant  | Wed, 04 Mar 2026 09:15:00 GMT         | 2026-03-04T09:15:00Z
            offset   | 2026-03-04 11:15:00 +02:00            | 2026-03-04T11:15+02:00
            zoned    | 2026-10-25T02:30+01:00[Europe/Berlin] | 2026-10-25T02:30+01:00[Europe/Berlin]
            stamp    | 2026-03-04T11:15:00+02:00             | 2026-03-04T09:15:00Z
            stamp    | 2026-03-04T09:15:00.000000001Z[UTC]   | 2026-03-04T09:15:00.000000001Z
            stamp    | 2026-03-04 09:15:00                   | 2026-03-04T09:15:00Z
            patterned| 04.03.2026 11:15 +02:00               | 2026-03-04T09:15:00Z
            date     | 2026-03-04 11:15:00+02:00             | 2026-03-04T09:15:00Z
            local    | 2026-03-04 09:15:00                   | 2026-03-04T09:15
            day      | 2026-03-04T00:00:00                   | 2026-03-04
            swapped  | 2026-04-03                            | 2026-03-04
            time     | 9:15                                  | 09:15
            clock    | 09:15:00+0200                         | 09:15+02:00
            """)
    void aDateWithOneMeaningIsRead(String field, String text, String expected) throws ReflectiveOperationException {
        Object read = Times.class.getField(field).get(codec.read(time(field, text), Times.class));

        assertThat(read instanceof Date date ? date.toInstant() : read).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            instant  | 2026-07-04 09:15:00 CET
            instant  | 1772615700
            instant  | 2026-02-30 09:15:00Z
            local    | 2026-03-04 09:15:00+02:00
            day      | 03/04/2026
            day      | 2026-03-04T09:15:00
            time     | 2026-03-04 09:15
            swapped  | 4 Mar 2026
            duration | 01:30:00
            """)
    void anyOtherDateFailsAndNamesTheField(String field, String text) {
        assertThatThrownBy(() -> codec.read(time(field, text), Times.class)).hasMessageContaining(" at " + field);
    }

    @Test
    void aReferenceMayBeAbsentUnlessItLooksRenamed() {
        assertThat(codec.read("{\"invoiceId\":\"a\",\"amountCents\":1,\"colour\":\"red\",\"old\":null}", Invoice.class))
                .isEqualTo(new Invoice("a", 1, null, null));
        assertThat(codec.read("{\"colour\":\"red\"}", Relaxed.class))
                .isEqualTo(new Relaxed(null, Optional.empty(), OptionalInt.empty()));
    }

    @Test
    void whatTheClassItselfWritesIsNoRename() {
        assertThat(codec.read("{\"summary\":\"none\",\"eventId\":\"e-1\"}", Careful.class).note)
                .isNull();
    }

    @Test
    void nullsAreWrittenAndReachNoAdapterOrSetterThatNeedsNone() {
        Careful fired = new Careful();
        fired.country = null;

        assertThat(codec.write(fired))
                .isEqualTo("{\"country\":null,\"held\":null,\"note\":null,\"summary\":\"none\",\"tags\":null}");
        assertThat(codec.read(codec.write(fired), Careful.class))
                .usingRecursiveComparison()
                .isEqualTo(fired);
    }

    @Test
    void aNullForAnAdaptedFieldNeverArrivesAsItsInitialValue() {
        Preset preset = codec.read("{\"price\":null,\"later\":null}", Preset.class);

        assertThat(preset.price).isNull();
        assertThat(preset.later).isNull();
        assertThatThrownBy(() -> codec.read("{\"held\":null}", Preset.class)).hasMessageContaining(" at held");
    }

    public static class Preset {
        @JsonbTypeAdapter(Cents.class)
        public BigDecimal price = BigDecimal.TEN;

        @JsonbTypeAdapter(Holding.class)
        public Held held;

        @JsonbTypeAdapter(Holding.class)
        public Held later;

        @JsonbCreator
        public Preset(@JsonbProperty("note") String note) {
            held = new Held(INVOICE);
        }
    }

    public static class Cents implements JsonbAdapter<BigDecimal, Long> {
        @Override
        public Long adaptToJson(BigDecimal price) {
            return price.movePointRight(2).longValueExact();
        }

        @Override
        public BigDecimal adaptFromJson(Long cents) {
            return cents == null ? null : BigDecimal.valueOf(cents, 2);
        }
    }

    @ParameterizedTest
    @CsvSource({"billing_code", "BillingCode", "code"})
    void aNameThatOnlyTheGetterHasIsReadToo(String name) {
        assertThat(codec.read("{\"" + name + "\":\"a\"}", NamedOnGetter.class).getCode())
                .isEqualTo("a");
    }

    @Test
    void aFieldWithNoSetterFailsUnlessItHasTheSentValueAnyway() {
        assertThat(heard("{\"cents\":2,\"kind\":\"fee\",\"doubled\":4.0,\"note\":null}")
                        .getDoubled())
                .isEqualTo(4);
        assertThatThrownBy(() -> heard("{\"cents\":2,\"Note\":\"" + SECRET + "\"}"))
                .hasMessageContainingAll("[].note would not get the value", "setter")
                .hasMessageNotContaining(SECRET);
        assertThatThrownBy(() -> heard("{\"cents\":2,\"kind\":\"refund\"}")).hasMessageContaining("[].kind");
    }

    private Fee heard(String json) {
        EventEnvelope event = EventEnvelope.builder()
                .eventType("fees")
                .eventId("1")
                .createdAt(ISSUED)
                .build();
        return ((Fee[]) codec.read(new ParsedPayload("[" + json + "]", null), Fee[].class, event))[0];
    }

    @Test
    void parsingFirstChangesNoValue() {
        assertThat(codec.read("{\"ratio\":-0.0}", Exact.class).ratio()).isEqualTo(Double.valueOf(-0.0));
        assertThat(codec.read("{\"text\":1e2}", Exact.class).text()).isEqualTo("1e2");
        assertThat(codec.read("{\"Any\":[true]}", Exact.class).any()).isEqualTo(List.of(true));
    }

    @ParameterizedTest
    @CsvSource({
        "LOWER_CASE_WITH_DASHES",
        "LOWER_CASE_WITH_UNDERSCORES",
        "UPPER_CAMEL_CASE",
        "UPPER_CAMEL_CASE_WITH_SPACES",
        "CASE_INSENSITIVE"
    })
    void everyNamingStrategyReadsItsOwnNamesAndOthers(String strategy) {
        PayloadCodec named = new PayloadCodec(List.of(config -> config.withPropertyNamingStrategy(strategy)));

        assertThat(named.read(named.write(INVOICE), Invoice.class)).isEqualTo(INVOICE);
        assertThat(named.read(codec.write(INVOICE), Invoice.class)).isEqualTo(INVOICE);
    }

    private static String time(String field, String text) {
        return "{\"" + field + "\":\"" + text + "\"}";
    }

    public enum State {
        OPEN,
        PARTLY_PAID
    }

    public record Invoice(String invoiceId, long amountCents, State state, Instant issuedAt) {}

    public static class InvoiceBean {
        public String invoiceId;
        public State state;
        public Instant issuedAt;
        private long amountCents;

        public long getAmountCents() {
            return amountCents;
        }

        public void setAmountCents(long amountCents) {
            this.amountCents = amountCents;
        }
    }

    public static class Created {
        final long cents;

        @JsonbCreator
        public Created(@JsonbProperty("amountCents") long cents) {
            this.cents = cents;
        }
    }

    @JsonbTypeInfo(@JsonbSubtype(alias = "bill", type = Bill.class))
    public interface Paper {}

    public record Bill(Invoice invoice) implements Paper {}

    public static final class Held {
        final Invoice invoice;

        Held(Invoice invoice) {
            this.invoice = Objects.requireNonNull(invoice);
        }
    }

    public static class Holding implements JsonbAdapter<Held, Invoice> {
        @Override
        public Invoice adaptToJson(Held held) {
            return held.invoice;
        }

        @Override
        public Held adaptFromJson(Invoice invoice) {
            return new Held(invoice);
        }
    }

    public record Nest(
            List<Invoice> list,
            Map<State, Invoice> map,
            Optional<Invoice> maybe,
            @SuppressWarnings("ArrayRecordComponent") Invoice[] array,
            ReadingTest.Box<Invoice> box,
            @JsonbProperty("old_name") Invoice renamed,
            @JsonbTypeAdapter(Holding.class) Held adapted,
            InvoiceBean bean,
            Created created,
            Paper paper) {}

    public record Relaxed(@Nullable String note, Optional<String> remark, OptionalInt count) {}

    public record Exact(Double ratio, String text, Object any) {}

    public static class Careful {
        public String note;
        public @Nullable String country = "DE";

        @JsonbTypeAdapter(Holding.class)
        public Held held;

        private List<String> tags;

        public List<String> getTags() {
            return tags;
        }

        public void setTags(List<String> tags) {
            this.tags = List.copyOf(tags);
        }

        public String getSummary() {
            return "none";
        }
    }

    public static class NamedOnGetter {
        private String code;

        @JsonbProperty("billing_code")
        public String getCode() {
            return code;
        }

        public void setCode(String code) {
            this.code = code;
        }
    }

    public static class Fee {
        public final String kind = "fee";
        private final long doubled;
        private String note;

        @JsonbCreator
        public Fee(@JsonbProperty("cents") long cents) {
            doubled = 2 * cents;
        }

        public long getDoubled() {
            return doubled;
        }

        public String getNote() {
            return note;
        }

        void annotate(String text) {
            note = text;
        }
    }

    public static class Times {
        public Instant instant;
        public OffsetDateTime offset;
        public ZonedDateTime zoned;
        public Timestamp stamp;
        public Date date;
        public LocalDateTime local;
        public LocalDate day;
        public LocalTime time;
        public OffsetTime clock;
        public Duration duration;

        @JsonbDateFormat("dd.MM.yyyy HH:mm XXX")
        public Timestamp patterned;

        @JsonbDateFormat("yyyy-dd-MM")
        public LocalDate swapped;
    }
}
