package io.outboxee.internal.config;

import io.outboxee.internal.log.LogText;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A value that the user has set, and its conversions. Those quote the value when they refuse it.
 *
 * @param name the key, as a refusal names it
 * @param text stripped, and not empty
 */
public record Setting(String name, String text) {

    private static final Duration LONGEST = Duration.ofDays(36_500);

    private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"|'[^']*'");

    /** A properties file and Docker's env file keep the quotes around a value. A name with them would match nothing. */
    static String unquoted(String text) {
        return QUOTED.matcher(text).matches()
                ? text.substring(1, text.length() - 1).strip()
                : text;
    }

    public int integer(int min, int max) {
        String allowed = "a whole number from " + min + " to " + max;
        int number;
        try {
            number = Integer.parseInt(text);
        } catch (NumberFormatException e) {
            throw mustBe(allowed);
        }
        if (number < min || number > max) {
            throw mustBe(allowed);
        }
        return number;
    }

    public boolean flag() {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "y", "on", "1" -> true;
            case "false", "no", "n", "off", "0" -> false;
            default -> throw mustBe("true or false");
        };
    }

    /** The constant of this name, whatever the letter case and punctuation. */
    public <E extends Enum<E>> E choice(Class<E> type) {
        for (E constant : type.getEnumConstants()) {
            if (means(constant.name())) {
                return constant;
            }
        }
        throw mustBe(Arrays.stream(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .collect(Collectors.joining(", ", "one of ", "")));
    }

    public Duration duration() {
        String allowed = "an ISO-8601 duration in days or smaller units, such as P30D or PT12H, of up to P36500D";
        Duration duration;
        try {
            duration = Duration.parse(text);
        } catch (DateTimeParseException e) {
            throw mustBe(allowed);
        }
        if (duration.isNegative() || duration.compareTo(LONGEST) > 0) {
            throw mustBe(allowed);
        }
        return duration;
    }

    /** The items between commas, each once. */
    public List<String> list() {
        return Arrays.stream(text.split(",", -1))
                .map(item -> unquoted(item.strip()))
                .filter(item -> !item.isEmpty())
                .distinct()
                .toList();
    }

    /** Converts with a function whose {@link IllegalArgumentException} says what is allowed. */
    public <T> T parse(Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new ConfigException(name + " is " + LogText.quote(text) + ", but " + e.getMessage());
        }
    }

    public ConfigException mustBe(String allowed) {
        return new ConfigException(name + " is " + LogText.quote(text) + ", but must be " + allowed);
    }

    boolean means(String word) {
        return Spelling.plain(text).equals(Spelling.plain(word));
    }

    /** Leaves out the value, which may be a password. */
    @Override
    public String toString() {
        return name;
    }
}
