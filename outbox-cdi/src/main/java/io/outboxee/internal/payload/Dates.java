package io.outboxee.internal.payload;

import static java.util.Map.entry;

import jakarta.json.bind.annotation.JsonbDateFormat;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the spellings of dates and times that have only one meaning into the one that JSON-B reads. Any other text is
 * left for JSON-B to refuse, such as 03/04/2026, or an {@code Instant} with no offset.
 */
final class Dates {

    private static final ZonedDateTime EXAMPLE = ZonedDateTime.parse("2026-03-04T09:15:00Z");

    private static final DateTimeFormatter ANY_SPELLING = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern("[uuuu-M-d][uuuu/M/d][uuuu.M.d][[EEE, ]d MMM uuuu][uuuuMMdd'T'HHmmss]['T'][ ][H:mm[:ss]]")
            .optionalStart()
            .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
            .optionalEnd()
            .appendPattern("[ ]")
            .optionalStart()
            .parseLenient()
            .appendOffset("+HH", "Z")
            .optionalEnd()
            .appendPattern("[ ]['['VV']'][VV]")
            .toFormatter(Locale.ENGLISH)
            .withResolverStyle(ResolverStyle.STRICT);

    private static final Pattern USUAL_INSTANT =
            Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?Z");

    private static final DateTimeFormatter MILLIS = new DateTimeFormatterBuilder()
            .appendValue(ChronoField.INSTANT_SECONDS)
            .appendValue(ChronoField.MILLI_OF_SECOND, 3)
            .toFormatter(Locale.ROOT);

    // Yasson drops the offset of a Timestamp, so that type gets its time in UTC.
    private static final Map<Class<?>, DateTimeFormatter> FORMATS = Map.ofEntries(
            entry(Instant.class, DateTimeFormatter.ISO_INSTANT),
            entry(Timestamp.class, DateTimeFormatter.ISO_INSTANT),
            entry(Date.class, DateTimeFormatter.ISO_INSTANT),
            entry(OffsetDateTime.class, DateTimeFormatter.ISO_OFFSET_DATE_TIME),
            entry(ZonedDateTime.class, DateTimeFormatter.ISO_ZONED_DATE_TIME),
            entry(Calendar.class, DateTimeFormatter.ISO_ZONED_DATE_TIME),
            entry(GregorianCalendar.class, DateTimeFormatter.ISO_ZONED_DATE_TIME),
            entry(LocalDateTime.class, DateTimeFormatter.ISO_LOCAL_DATE_TIME),
            entry(LocalDate.class, DateTimeFormatter.ISO_LOCAL_DATE),
            entry(java.sql.Date.class, DateTimeFormatter.ISO_LOCAL_DATE),
            entry(LocalTime.class, DateTimeFormatter.ISO_LOCAL_TIME),
            entry(OffsetTime.class, DateTimeFormatter.ISO_OFFSET_TIME));

    private Dates() {}

    /** The application's own format, as {@link JsonbDateFormat} gives it; null for JSON-B's default. */
    static @Nullable DateTimeFormatter format(String pattern, Locale locale) {
        return switch (pattern) {
            case JsonbDateFormat.DEFAULT_FORMAT -> null;
            case JsonbDateFormat.TIME_IN_MILLIS -> MILLIS;
            default -> DateTimeFormatter.ofPattern(pattern, locale);
        };
    }

    static Optional<String> example(Class<?> type) {
        return Optional.ofNullable(FORMATS.get(type)).map(EXAMPLE::format);
    }

    /** The text that JSON-B reads as this time, unless the type cannot hold one. */
    static Optional<String> text(ZonedDateTime time, Class<?> type, @Nullable DateTimeFormatter own) {
        if (type == String.class) {
            return Optional.of(time.format(DateTimeFormatter.ISO_OFFSET_DATE_TIME));
        }
        DateTimeFormatter usual = FORMATS.get(type);
        boolean inUtc = DateTimeFormatter.ISO_INSTANT.equals(usual);
        return Optional.ofNullable(usual)
                .map(format ->
                        (own == null ? format : own).format(inUtc ? time.withZoneSameInstant(ZoneOffset.UTC) : time));
    }

    /** Returns the text itself if the type is no date, or if there is nothing to mend. */
    static String respell(String text, Class<?> type, @Nullable DateTimeFormatter own) {
        DateTimeFormatter usual = FORMATS.get(type);
        if (usual == null
                || (type == Instant.class && USUAL_INSTANT.matcher(text).matches())) {
            return text;
        }
        try {
            if (own != null) {
                DateTimeFormatter utc = own.withZone(ZoneOffset.UTC);
                return type == Timestamp.class ? utc.format(utc.parse(text, Instant::from)) : text;
            }
            TemporalAccessor value = valueOf(ANY_SPELLING.parse(text.replaceFirst("(?<=\\d),(?=\\d)", ".")), type);
            return value == null ? text : usual.format(value);
        } catch (DateTimeException unknownSpelling) {
            return text;
        }
    }

    /** Nearly every event has an instant, and the JDK's parser would take longer than reading all of its other values. */
    static Instant instant(String text) {
        if (!USUAL_INSTANT.matcher(text).matches()) {
            return Instant.parse(text);
        }
        String fraction = text.substring(Math.min(20, text.length() - 1), text.length() - 1) + "000000000";
        return LocalDate.of(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10))
                .atTime(digits(text, 11, 13), digits(text, 14, 16), digits(text, 17, 19), digits(fraction, 0, 9))
                .toInstant(ZoneOffset.UTC);
    }

    private static int digits(String text, int from, int to) {
        return Integer.parseInt(text, from, to, 10);
    }

    /** Null, or a {@link DateTimeException}, if the text says less than the type needs, or more than it can hold. */
    private static @Nullable TemporalAccessor valueOf(TemporalAccessor parsed, Class<?> type) {
        ZoneId zone = parsed.query(TemporalQueries.zone());
        LocalTime time = parsed.query(TemporalQueries.localTime());
        if (type == LocalDate.class || type == java.sql.Date.class) {
            return zone == null && (time == null || time.equals(LocalTime.MIDNIGHT)) ? parsed : null;
        }
        if (type == LocalTime.class || type == OffsetTime.class) {
            boolean hasDate = parsed.query(TemporalQueries.localDate()) != null;
            return hasDate || (type == LocalTime.class && zone != null) ? null : parsed;
        }
        if (type == LocalDateTime.class) {
            return zone == null ? parsed : null;
        }
        if (zone == null) {
            // JSON-B takes the older date types to be in UTC unless they say otherwise.
            return Temporal.class.isAssignableFrom(type)
                    ? null
                    : LocalDateTime.from(parsed).atZone(ZoneOffset.UTC);
        }
        // A region alone leaves an hour of each autumn open, and senders mean different things by names such as CET.
        boolean isFixed = parsed.query(TemporalQueries.offset()) != null || zone.normalized() instanceof ZoneOffset;
        return isFixed ? ZonedDateTime.from(parsed) : null;
    }
}
