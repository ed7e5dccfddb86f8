package io.outboxee.internal.row;

import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whose data is to be erased, and the ways in which a payload may spell that. It has no text form, so no log can show it. */
public final class Subject {
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern WHOLE_NUMBER = Pattern.compile("0|-?[1-9]\\d{0,99}");
    private static final Pattern ESCAPE = Pattern.compile("\\\\+(?:u(\\p{XDigit}{4})|([/\"])|[nrt])");

    // A name and what separates it from its value, in JSON, XML or a form. A closing tag is no name.
    private static final Pattern NAME =
            Pattern.compile("(?<![\\p{L}\\p{N}_/-])([\\p{L}\\p{N}_-]++)[\"']?\\s*+[:=>]\\s*+[\"']?");
    private static final Pattern END_OF_VALUE = Pattern.compile("\\s*+(?:[\"'<&,}]|\\z)");
    private static final Pattern PLAIN_VALUE = Pattern.compile("(?!null\\b)[\\p{L}\\p{N}][^\"'<&,}]*+(?=[\"'<&,}])");
    private static final Pattern UNMISTAKABLE = Pattern.compile("(?=.*\\p{L})(?=.*[\\d@]).{8,}");

    // SQL Server limits the length of a pattern.
    private static final int MAX_LENGTH = 1000;

    private final String given;
    private final String text;
    private final boolean isUuid;
    private final @Nullable BigDecimal number;
    private final Pattern asWord;

    /** Throws {@link IllegalArgumentException} if the text is blank or far too long. */
    public Subject(String given) {
        this.given = ColumnText.name("subject", given, MAX_LENGTH);
        text = given.strip();
        isUuid = UUID_TEXT.matcher(text).matches();
        number = WHOLE_NUMBER.matcher(text).matches() ? new BigDecimal(text) : null;
        asWord = Pattern.compile(
                "(?<![\\p{L}\\p{N}_-])" + Pattern.quote(text) + "(?![\\p{L}\\p{N}_-])",
                isUuid ? Pattern.CASE_INSENSITIVE : 0);
    }

    /** Letter case counts except in a UUID, since many ids differ in nothing else. */
    public boolean is(String value) {
        return value.equals(text) || value.equals(given) || (isUuid && value.equalsIgnoreCase(text));
    }

    public boolean is(BigDecimal value) {
        return number != null && number.compareTo(value) == 0;
    }

    /** Whether a text of unknown structure, such as broken JSON, has the subject as a whole word. */
    public boolean isMentionedIn(String unstructured) {
        return asWord.matcher(unstructured).find()
                || asWord.matcher(unescaped(unstructured)).find();
    }

    /**
     * Whether an unreadable message is certainly this subject's alone. It is if its subject fields all have this value,
     * or if it has no such field and mentions a subject that cannot be there by chance.
     *
     * @param texts the parts of the message, or several readings of one part
     */
    public boolean owns(List<String> texts, Predicate<String> isSubjectField) {
        List<List<Boolean>> fields = texts.stream()
                .map(each -> valuesAreThis(unescaped(each), isSubjectField))
                .filter(values -> !values.isEmpty())
                .toList();
        return fields.isEmpty()
                ? isUnmistakable() && texts.stream().anyMatch(this::isMentionedIn)
                : fields.stream().anyMatch(values -> !values.contains(false));
    }

    /** Whether it cannot be in a text by chance, as an e-mail address cannot. A number, a word or a short code can. */
    public boolean isUnmistakable() {
        return isUuid || UNMISTAKABLE.matcher(text).matches();
    }

    /** Whether the texts have such fields, and each holds somebody else's id. A list, an object or a cut-off id may not. */
    public boolean namesOnlyOthers(List<String> texts, Predicate<String> isSubjectField) {
        List<Boolean> areOthers = texts.stream()
                .map(Subject::unescaped)
                .flatMap(message -> NAME.matcher(message)
                        .results()
                        .filter(name -> isSubjectField.test(name.group(1)))
                        .map(name -> PLAIN_VALUE.matcher(message).region(name.end(), message.length())))
                .map(value -> value.lookingAt() && !isMentionedIn(value.group()))
                .toList();
        return !areOthers.isEmpty() && !areOthers.contains(false);
    }

    /** For each subject field in a text, whether its value is this subject. */
    private List<Boolean> valuesAreThis(String message, Predicate<String> isSubjectField) {
        return NAME.matcher(message)
                .results()
                .filter(name -> isSubjectField.test(name.group(1)))
                .map(name -> message.regionMatches(isUuid, name.end(), text, 0, text.length())
                        && END_OF_VALUE
                                .matcher(message)
                                .region(name.end() + text.length(), message.length())
                                .lookingAt())
                .toList();
    }

    private static String unescaped(String unstructured) {
        // Without its NULs, most of UTF-16 reads as it should.
        return ESCAPE.matcher(unstructured.replace("\0", ""))
                .replaceAll(escape -> Matcher.quoteReplacement(
                        escape.group(1) != null
                                ? Character.toString(HexFormat.fromHexDigits(escape.group(1)))
                                : Objects.requireNonNullElse(escape.group(2), " ")));
    }

    /** Whether {@link #patterns} must be compared with a payload in lower case. */
    public boolean ignoresCase() {
        return isUuid;
    }

    /**
     * Patterns for {@code LIKE ... ESCAPE '!'}. JSON that holds the subject as a string or a number matches one of them,
     * unless it escapes an ASCII letter, digit or hyphen. Any other character may be escaped, and so becomes a wildcard.
     */
    public List<String> patterns() {
        Set<String> patterns = new LinkedHashSet<>();
        for (String spelling : List.of(text, given)) {
            String plain = isUuid ? spelling.toLowerCase(Locale.ROOT) : spelling;
            patterns.add("%\"" + plain.replaceAll("[^A-Za-z0-9-]+", "%") + "\"%");
        }
        if (number != null) {
            Stream.of(":", "![", ",", " ", "\t", "\n", "\r").forEach(before -> patterns.add("%" + before + text + "%"));
            // PHP writes a large float as 1.25e+17.
            String digits = number.abs().stripTrailingZeros().unscaledValue().toString();
            String mantissa = digits.charAt(0) + "." + (digits.length() == 1 ? "0" : digits.substring(1));
            Stream.of("e", "E").forEach(exponent -> patterns.add("%" + mantissa + exponent + "%"));
            Stream.of("e+", "E+").forEach(exponent -> patterns.add("%" + digits + exponent + "%"));
        }
        return List.copyOf(patterns);
    }
}
