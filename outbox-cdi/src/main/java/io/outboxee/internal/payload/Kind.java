package io.outboxee.internal.payload;

import jakarta.json.JsonValue;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.sql.Timestamp;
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
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.TimeZone;
import java.util.UUID;
import javax.xml.datatype.XMLGregorianCalendar;

/** Which of its rules JSON-B applies to a type that has no adapter. */
enum Kind {
    /** {@code Object} and {@code JsonValue}, which take any JSON. */
    ANY,
    /** One string, number or boolean. */
    SCALAR,
    OPTIONAL,
    /** A collection or an array. */
    LIST,
    MAP,
    /** A record or class of the application, mapped property by property. */
    BEAN,
    /** A class of the JDK for which JSON-B has no rule. */
    OTHER;

    private static final Set<Class<?>> EXACT_SCALARS = Set.of(
            String.class,
            Character.class,
            Boolean.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            BigInteger.class,
            BigDecimal.class,
            OptionalInt.class,
            OptionalLong.class,
            OptionalDouble.class,
            UUID.class,
            URI.class,
            Instant.class,
            Duration.class,
            Period.class,
            LocalDate.class,
            LocalTime.class,
            LocalDateTime.class,
            OffsetTime.class,
            OffsetDateTime.class,
            ZonedDateTime.class,
            YearMonth.class,
            MonthDay.class,
            ZoneId.class,
            ZoneOffset.class);

    // A subclass, or state that the text leaves out, can make these come back changed.
    private static final Set<Class<?>> OTHER_SCALARS = Set.of(
            Number.class,
            URL.class,
            Path.class,
            Date.class,
            java.sql.Date.class,
            Timestamp.class,
            Calendar.class,
            GregorianCalendar.class,
            XMLGregorianCalendar.class,
            TimeZone.class,
            SimpleTimeZone.class);

    static Kind of(Type type) {
        return classify(Types.raw(type));
    }

    /** Whether this is a scalar whose default text holds all of its value. */
    static boolean isExactScalar(Class<?> type) {
        return type.isPrimitive() || Enum.class.isAssignableFrom(type) || EXACT_SCALARS.contains(type);
    }

    /** Whether the class is part of the JDK, whose private fields reflection cannot read. */
    static boolean isJdk(Class<?> type) {
        Module module = type.getModule();
        return module.isNamed()
                && (module.getName().startsWith("java.") || module.getName().startsWith("jdk."));
    }

    private static Kind classify(Class<?> type) {
        if (isExactScalar(type) || OTHER_SCALARS.contains(type)) {
            return SCALAR;
        }
        if (type.isArray() || Collection.class.isAssignableFrom(type)) {
            return LIST;
        }
        if (Map.class.isAssignableFrom(type)) {
            return MAP;
        }
        if (type == Optional.class) {
            return OPTIONAL;
        }
        if (type == Object.class || JsonValue.class.isAssignableFrom(type)) {
            return ANY;
        }
        return isJdk(type) || type.getName().startsWith("jakarta.json.") ? OTHER : BEAN;
    }
}
