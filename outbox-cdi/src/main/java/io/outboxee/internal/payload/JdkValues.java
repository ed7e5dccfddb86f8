package io.outboxee.internal.payload;

import static java.util.stream.Collectors.toMap;

import jakarta.json.bind.adapter.JsonbAdapter;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Year;
import java.time.ZoneId;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SimpleTimeZone;
import java.util.TimeZone;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import javax.xml.namespace.QName;
import org.jspecify.annotations.Nullable;

/**
 * Reads the JDK's value types that JSON-B writes but cannot read back. Each is read from what JSON-B writes, mostly an
 * object of its getters, or from the plain code or number that another producer would write.
 *
 * <p>They are adapters because a deserializer would override the application's own adapter for the type.
 */
final class JdkValues {

    private static final List<Reader<?>> READERS = List.of(
            new Reader<Currency>(json -> Currency.getInstance(text(json, "currencyCode"))) {},
            new Reader<Locale>(JdkValues::locale) {},
            new Reader<Year>(json -> Year.of(number(json, "value").intValueExact())) {},
            new Reader<MathContext>(json -> new MathContext(
                    number(json, "precision").intValueExact(), RoundingMode.valueOf(text(json, "roundingMode")))) {},
            new Reader<InetAddress>(JdkValues::address) {},
            new Reader<QName>(JdkValues::qualifiedName) {},
            new Reader<AtomicInteger>(
                    json -> new AtomicInteger(number(json, "value").intValueExact())) {},
            new Reader<AtomicLong>(json -> new AtomicLong(number(json, "value").longValueExact())) {},
            // Yasson's own zone has the right name, but no summer time.
            new Reader<TimeZone>(JdkValues::zone) {},
            new Reader<SimpleTimeZone>(json -> new SimpleTimeZone(zone(json).getRawOffset(), text(json, "id"))) {});

    private JdkValues() {}

    /** By the type that each reads. */
    static Map<Type, JsonbAdapter<?, ?>> adapters() {
        return READERS.stream()
                .collect(toMap(reader -> Types.content(reader.getClass().getGenericSuperclass()), reader -> reader));
    }

    static boolean reads(Class<?> type) {
        return adapters().containsKey(type) || InetAddress.class.isAssignableFrom(type);
    }

    private static Locale locale(Object json) {
        if (json instanceof String tag) {
            return new Locale.Builder().setLanguageTag(tag.replace('_', '-')).build();
        }
        Locale plain = new Locale(text(json, "language"), text(json, "country"), text(json, "variant"));
        String script = text(json, "script");
        return script.isEmpty()
                ? plain
                : new Locale.Builder().setLocale(plain).setScript(script).build();
    }

    // From the bytes, so that reading never asks a name server.
    private static InetAddress address(Object json) {
        List<?> numbers = (List<?>) member(json, "address");
        byte[] bytes = new byte[numbers.size()];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = ((BigDecimal) numbers.get(i)).byteValueExact();
        }
        try {
            return InetAddress.getByAddress(text(json, "hostName"), bytes);
        } catch (UnknownHostException wrongLength) {
            throw new IllegalArgumentException("an IP address has 4 or 16 bytes", wrongLength);
        }
    }

    private static QName qualifiedName(Object json) {
        return json instanceof String text
                ? QName.valueOf(text)
                : new QName(text(json, "namespaceURI"), text(json, "localPart"), text(json, "prefix"));
    }

    // TimeZone answers an unknown name with GMT, whereas ZoneId refuses it.
    private static TimeZone zone(Object json) {
        String id = text(json, "id");
        TimeZone named = TimeZone.getTimeZone(id);
        return named.getID().equals(id)
                ? named
                : TimeZone.getTimeZone(ZoneId.of(id).normalized());
    }

    private static String text(Object json, String name) {
        return (String) member(json, name);
    }

    private static BigDecimal number(Object json, String name) {
        return new BigDecimal(member(json, name).toString());
    }

    /** The object's member, under any naming strategy, or the value itself if it is no object. */
    private static Object member(Object json, String name) {
        if (!(json instanceof Map<?, ?> object)) {
            return json;
        }
        return object.entrySet().stream()
                .filter(entry -> Mappings.bare(entry.getKey().toString()).equals(Mappings.bare(name)))
                .findFirst()
                .<Object>map(Map.Entry::getValue)
                .orElseThrow(() -> new IllegalArgumentException("the object has no " + name));
    }

    /** Subclassed for each type, since JSON-B takes an adapter's type from its class. */
    private abstract static class Reader<T> implements JsonbAdapter<T, Object> {

        private final Function<Object, T> read;

        Reader(Function<Object, T> read) {
            this.read = read;
        }

        @Override
        public @Nullable T adaptFromJson(@Nullable Object json) {
            return json == null ? null : read.apply(json);
        }

        @Override
        public Object adaptToJson(T value) {
            throw new UnsupportedOperationException("This adapter only reads");
        }
    }
}
