package io.outboxee.internal.payload;

import static java.util.Map.entry;

import jakarta.json.JsonNumber;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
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
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The scalars whose text holds all of their value: how each is parsed, and whether a JSON value fits it. */
final class Scalars {

    // The longest number that is read. Without a limit, 1e999999999 would be multiplied out and exhaust the heap.
    static final int MAX_DIGITS = 100_000;

    private static final Map<Class<?>, Function<BigDecimal, Object>> FROM_NUMBER = Map.ofEntries(
            entry(Byte.class, BigDecimal::byteValueExact),
            entry(Short.class, BigDecimal::shortValueExact),
            entry(Integer.class, BigDecimal::intValueExact),
            entry(Long.class, BigDecimal::longValueExact),
            entry(Float.class, number -> (float) inRange(number, number.floatValue())),
            entry(Double.class, number -> inRange(number, number.doubleValue())),
            entry(BigInteger.class, Scalars::wholeNumber),
            entry(BigDecimal.class, number -> number),
            entry(OptionalInt.class, number -> OptionalInt.of(number.intValueExact())),
            entry(OptionalLong.class, number -> OptionalLong.of(number.longValueExact())),
            entry(OptionalDouble.class, number -> OptionalDouble.of(inRange(number, number.doubleValue()))));

    private static final Set<Class<?>> WHOLE_NUMBERS = Set.of(
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            BigInteger.class,
            OptionalInt.class,
            OptionalLong.class);

    private static final Map<Class<?>, Function<String, @Nullable Object>> FROM_TEXT = Map.ofEntries(
            entry(String.class, text -> text),
            entry(Character.class, text -> text.length() == 1 ? text.charAt(0) : null),
            entry(UUID.class, UUID::fromString),
            entry(URI.class, URI::create),
            entry(Instant.class, Dates::instant),
            entry(Duration.class, Duration::parse),
            entry(Period.class, Period::parse),
            entry(LocalDate.class, LocalDate::parse),
            entry(LocalTime.class, LocalTime::parse),
            entry(LocalDateTime.class, LocalDateTime::parse),
            entry(OffsetTime.class, OffsetTime::parse),
            entry(OffsetDateTime.class, OffsetDateTime::parse),
            entry(ZonedDateTime.class, ZonedDateTime::parse),
            entry(YearMonth.class, YearMonth::parse),
            entry(MonthDay.class, MonthDay::parse),
            entry(ZoneId.class, ZoneId::of),
            entry(ZoneOffset.class, ZoneOffset::of));

    private Scalars() {}

    static boolean isExact(Class<?> type) {
        return type.isPrimitive()
                || type == Boolean.class
                || Enum.class.isAssignableFrom(type)
                || FROM_TEXT.containsKey(type)
                || FROM_NUMBER.containsKey(type);
    }

    static boolean isWholeNumber(Class<?> type) {
        return WHOLE_NUMBERS.contains(Types.boxed(type));
    }

    /** Reads an exact scalar as JSON-B writes it. For any other form, the function gives null or throws. */
    static Function<JsonValue, @Nullable Object> reader(Class<?> type) {
        Function<BigDecimal, Object> fromNumber = FROM_NUMBER.get(Types.boxed(type));
        if (fromNumber != null) {
            // Parsed JSON has lost the sign of -0.0.
            boolean hasOneZero = isWholeNumber(type) || type == BigDecimal.class;
            return json -> json instanceof JsonNumber number
                            && (hasOneZero || number.bigDecimalValue().signum() != 0)
                    ? fromNumber.apply(number.bigDecimalValue())
                    : null;
        }
        if (Types.boxed(type) == Boolean.class) {
            return Map.<JsonValue, Object>of(JsonValue.TRUE, true, JsonValue.FALSE, false)::get;
        }
        Map<String, Object> constants = constantsOf(type);
        Function<String, @Nullable Object> fromText = FROM_TEXT.getOrDefault(Types.boxed(type), constants::get);
        return json -> json instanceof JsonString text ? fromText.apply(text.getString()) : null;
    }

    /** By name. Empty unless the type is an enum. */
    static Map<String, Object> constantsOf(Class<?> type) {
        Map<String, Object> constants = new LinkedHashMap<>();
        Stream.ofNullable(type.getEnumConstants())
                .flatMap(Arrays::stream)
                .forEach(each -> constants.put(((Enum<?>) each).name(), each));
        return constants;
    }

    /**
     * JSON-B would wrap a number, cut a text, or take "yes" for false. It parses the text of a whole number
     * or a date strictly, so that counts as fitting.
     */
    static boolean fits(JsonValue value, Class<?> declared) {
        Class<?> type = Types.boxed(declared);
        if (type == Boolean.class || type == Character.class) {
            String text = value instanceof JsonString string ? string.getString() : value.toString();
            return type == Character.class
                    ? text.length() == 1
                    : text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false");
        }
        Function<BigDecimal, Object> fromNumber = FROM_NUMBER.get(type);
        try {
            if (fromNumber != null && value instanceof JsonNumber number) {
                return fromNumber.apply(number.bigDecimalValue()) != null;
            }
            return fromNumber == null
                    || isWholeNumber(type)
                    || !(value instanceof JsonString text)
                    || fromNumber.apply(new BigDecimal(text.getString())) != null;
        } catch (NumberFormatException formattedOrInfinite) {
            return true;
        } catch (ArithmeticException doesNotFit) {
            return false;
        }
    }

    /** Throws {@link ArithmeticException} if the number has a fraction, or too many digits. */
    static BigInteger wholeNumber(BigDecimal number) {
        if (number.signum() == 0) {
            return BigInteger.ZERO;
        }
        long digits = (long) number.precision() - number.scale();
        if (digits <= 0 || digits > MAX_DIGITS) {
            throw new ArithmeticException("out of range");
        }
        return number.toBigIntegerExact();
    }

    private static double inRange(BigDecimal number, double rounded) {
        if (Double.isInfinite(rounded) || (rounded == 0 && number.signum() != 0)) {
            throw new ArithmeticException("out of range");
        }
        return rounded;
    }
}
