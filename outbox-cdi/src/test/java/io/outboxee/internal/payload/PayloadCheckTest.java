package io.outboxee.internal.payload;

import static io.outboxee.internal.config.PayloadCheckMode.OFF;
import static io.outboxee.internal.config.PayloadCheckMode.REFUSE;
import static io.outboxee.internal.config.PayloadCheckMode.WARN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.outboxee.EventType;
import io.outboxee.internal.row.TypePatterns;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbNillable;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

public class PayloadCheckTest {

    private static final String SECRET = "4111-secret";
    private static final AtomicInteger MADE = new AtomicInteger();

    static Stream<Arguments> losses() {
        SortedSet<String> reversed = new TreeSet<>(Comparator.reverseOrder());
        reversed.addAll(List.of("a", SECRET));
        Page<String> page = new Page<>();
        page.total = 9;
        return Stream.of(
                arguments(new Listed(page), "at page, only the elements", "hold the collection"),
                arguments(new Paid(new Card()), "at payment, a " + Card.class.getName(), "@JsonbTypeInfo"),
                arguments(new Wallets(Map.of(SECRET, Set.of(new Card()))), "at byOwner[][], a ", "@JsonbTypeInfo"),
                arguments(new Wallets(Collections.singletonMap(null, Set.of())), "at byOwner[], null", "key"),
                arguments(new Noted(new Address(SECRET)), "at detail, a ", "not as Object"),
                arguments(new Noted(List.of(7)), "at detail[], a java.lang.Integer", "not as Object"),
                arguments(new Noted(Set.of(SECRET)), "at detail, a ", "not as Object"),
                arguments(new Ranked(reversed), "at names[], a java.lang.String", "adapter"),
                arguments(new Dated(Instant.ofEpochMilli(1234)), "at at, a java.time.Instant", "format"),
                arguments(new Spoken(Locale.forLanguageTag("th-u-nu-thai")), "at locale, a ", "adapter"),
                arguments(new Masked(SECRET), "at number, a java.lang.String", "getter"),
                arguments(new Drawn(new Blot()), "at shape, what was written cannot be read", "@JsonbTypeInfo"),
                arguments(new Defaulted(null), "at country, null arrives as a value", "initial value"));
    }

    @ParameterizedTest
    @MethodSource
    void losses(Object event, String loss, String remedy) {
        String type = event.getClass().getSimpleName();
        Checked warning = Checked.warning(event.getClass()).deploy().fire(event).fire(event);
        Checked refusing = Checked.listeningFor(REFUSE, PayloadCodec.standard(), event.getClass())
                .deploy();

        assertThat(warning.warnings)
                .singleElement()
                .asString()
                .contains('"' + type + '"', loss, remedy)
                .doesNotContain(SECRET);
        assertThat(warning.check.lossyTypes()).containsExactly(type);
        for (int i = 0; i < 2 * PayloadCheck.FIRST_VALUES; i++) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> refusing.fire(event))
                    .withMessageContainingAll(loss, "payload-check is refuse")
                    .withMessageNotContaining(SECRET);
        }
        assertThat(Checked.listeningFor(OFF, PayloadCodec.standard(), event.getClass())
                        .deploy()
                        .fire(event)
                        .warnings)
                .isEmpty();
    }

    @Test
    void aSoundEventDrawsNoFinding() {
        Sound sound = new Sound();
        sound.setAmount(3);
        sound.cache = SECRET;
        sound.tags = Set.of("a", "b");
        sound.payments = Set.of(new Payment(1), new Payment(2), new Payment(3));
        sound.notes = Map.of("a", List.of(true, BigDecimal.TEN, Map.of("b", "c")));
        sound.shape = new Circle(2);

        assertThat(Checked.warning(Sound.class).deploy().fire(sound).warnings).isEmpty();
    }

    @Test
    void aFieldThatCanNeverBeReadStopsTheDeployment() {
        assertThatIllegalArgumentException()
                .isThrownBy(Checked.warning(Matched.class)::deploy)
                .withMessageContainingAll("Shop.on cannot work", "at pattern, JSON-B cannot read", "adapter");
    }

    @Test
    void anAdapterIsFaultedOnlyByItsTypesOwnEquals() {
        PayloadCodec codec = new PayloadCodec(List.of(config -> config.withAdapters(new Initials())));
        Checked checked = Checked.listeningFor(WARN, codec, Moved.class).deploy();

        assertThat(checked.fire(new Moved(new Address("a"))).warnings).isEmpty();
        assertThat(checked.fire(new Moved(new Address("ab"))).warnings)
                .singleElement()
                .asString()
                .contains("at to, a ", "from its adapter unequal");
    }

    @Test
    void aPlainRecordIsNotReadBackAfterItsFirstValues() {
        assertThat(readBacks(Checked.listeningFor(REFUSE, PayloadCodec.standard(), Counted.class), new Counted(1)))
                .isEqualTo(PayloadCheck.FIRST_VALUES);
    }

    @Test
    void anyOtherClassIsReadBackEveryTime() {
        Checked checked = Checked.warning(Open.class);

        assertThat(readBacks(checked, new Open(new Counted(1), new Payment(1)))).isEqualTo(1000);
        assertThat(checked.warnings).isEmpty();
        assertThat(checked.fire(new Open(new Counted(1), new Card())).warnings).hasSize(1);
    }

    @Test
    void aClassThatNobodyListensForOrOnlyInPartIsNotReadBack() {
        Listening part = new Listening(
                "Audit.on",
                TypePatterns.of(List.of("*")),
                false,
                Checked.byName(Payment.class).payload());
        Checked checked = new Checked(REFUSE, PayloadCodec.standard(), List.of(part)).deploy();

        assertThat(checked.fire(new Noted(7)).fire(new Card()).warnings).isEmpty();
    }

    @Test
    void anUnheardSubclassIsToldUnlessItHasAListenerOfItsOwn() {
        assertThat(Checked.warning(Payment.class).fire(new Card()).warnings)
                .singleElement()
                .asString()
                .contains("Shop.on is not called", "seal " + Payment.class.getName());
        assertThat(Checked.warning(Payment.class, Card.class).fire(new Card()).warnings)
                .isEmpty();
    }

    @Test
    void subtypesThatShareANameAreReadAsTheirParent() {
        PayloadType type = Checked.byName(Tender.class).payload();

        assertThat(type.classes()).containsOnlyKeys("Tender", "tender", "Coin");
        assertThat(type.target("tender")).isEqualTo(Tender.class);
        assertThat(type.target("Coin")).isEqualTo(Coin.class);
    }

    @Test
    void aClassThatOnlyATypeVariableRevealsStopsTheDeploymentToo() {
        Type variable = Handler.class.getTypeParameters()[0];
        PayloadType resolved = PayloadType.of(variable, Object.class, Hiding.class);
        Listening inherited = new Listening("Hiding.on", TypePatterns.of(List.of("*")), false, resolved);
        assertThatIllegalArgumentException()
                .isThrownBy(new Checked(WARN, PayloadCodec.standard(), List.of(inherited))::deploy)
                .withMessageContainingAll("Hiding.on cannot work", "make it public");
    }

    private static int readBacks(Checked checked, Object event) {
        MADE.set(0);
        IntStream.range(0, 1000).forEach(i -> checked.fire(event));
        return MADE.get();
    }

    public static class Payment {
        public int cents;

        public Payment() {}

        Payment(int cents) {
            this.cents = cents;
        }
    }

    public static class Card extends Payment {
        public String number = SECRET;
    }

    public record Paid(Payment payment) {}

    public record Wallets(Map<String, Set<Payment>> byOwner) {}

    public record Address(String street) {}

    public record Moved(Address to) {}

    public record Noted(Object detail) {}

    public record Ranked(SortedSet<String> names) {}

    public record Dated(
            @JsonbDateFormat("yyyy-MM-dd'T'HH:mm:ssXXX") Instant at) {}

    public static class Page<T> extends ArrayList<T> {
        private static final long serialVersionUID = 1L;
        public int total;
    }

    public record Listed(Page<String> page) {}

    public record Spoken(Locale locale) {}

    public record Matched(Pattern pattern) {}

    public record Masked(String number) {
        @Override
        public String number() {
            return "****";
        }
    }

    public static class Defaulted {
        @JsonbNillable(false)
        public String country = "DE";

        public Defaulted() {}

        Defaulted(String country) {
            this.country = country;
        }
    }

    @JsonbTypeInfo(@JsonbSubtype(alias = "circle", type = Circle.class))
    public interface Shape {}

    public record Circle(int radius) implements Shape {}

    public record Blot() implements Shape {}

    public record Drawn(Shape shape) {}

    public static class Sound {
        private final String kind = "sound";
        private int amount;
        private int doubled;
        public Collection<String> tags;
        public Set<Payment> payments;
        public Map<String, Object> notes;
        public Shape shape;

        @JsonbTransient
        public String cache;

        public String getKind() {
            return kind;
        }

        public int getAmount() {
            return amount;
        }

        public void setAmount(int amount) {
            this.amount = amount;
            doubled = 2 * amount;
        }

        public Comparable<Integer> getDerived() {
            return doubled;
        }
    }

    public record Counted(int number) {
        public Counted {
            MADE.incrementAndGet();
        }
    }

    public record Open(Counted counted, Payment payment) {}

    public static class Initials implements JsonbAdapter<Address, String> {
        @Override
        public String adaptToJson(Address address) {
            return address.street().substring(0, 1);
        }

        @Override
        public Address adaptFromJson(String initial) {
            return new Address(initial);
        }
    }

    @JsonbTypeInfo({
        @JsonbSubtype(alias = "cash", type = Cash.class),
        @JsonbSubtype(alias = "cheque", type = Cheque.class),
        @JsonbSubtype(alias = "coin", type = Coin.class)
    })
    public interface Tender {}

    @EventType("tender")
    public record Cash() implements Tender {}

    @EventType("tender")
    public record Cheque() implements Tender {}

    public record Coin() implements Tender {}

    record Hidden() {}

    abstract static class Handler<E> {}

    static class Hiding extends Handler<Hidden> {}
}
