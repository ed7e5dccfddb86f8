package io.outboxee.internal.store.admin;

import io.outboxee.internal.row.DeliveryNote;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One variant of an error: who met it, what was thrown and where, and its message without the ids and addresses that it
 * quotes. Its {@link #group()} is the same for any message. What is not known is empty.
 *
 * @param subscription empty for a row of the outbox itself
 * @param exception the class of the root cause
 * @param message with {@code #} for each e-mail address and each word that has a digit in it, but for status codes
 */
public record ErrorCause(String subscription, String subscriber, String exception, String thrownAt, String message) {

    /** How much of an error is read. */
    public static final int CHARACTERS_READ = 4000;

    private static final int MAX_MESSAGE = 500;
    private static final String CAUSED_BY = "; caused by ";
    private static final String CLASS = "(?:[a-z_]\\w*+\\.){1,30}+[A-Z][\\w$]*+";
    private static final Pattern NEXT_SUBSCRIBER =
            Pattern.compile(" \\| (?=\\S+: " + CLASS + "|" + Pattern.quote(DeliveryNote.RELAY) + ": )");
    private static final Pattern THROWN = Pattern.compile("(" + CLASS + ")(?:: |$)");
    private static final Pattern ADDRESS =
            Pattern.compile("(?<![^\\s<\"'(\\[,;:=])[^\\s@<\"'(\\[,;:=]++@[^\\s>\"')\\],;:]++");
    private static final Pattern WORD_WITH_DIGIT = Pattern.compile("(?<![\\w-])[A-Za-z_-]*+\\d[\\w-]*+");
    private static final int LONGEST_CODE = 5;
    private static final int LONGEST_LEAD = 24;
    private static final Pattern BEFORE_CODE = Pattern.compile(
            "(?i)(?:http(?:/[\\d.]+)?|status|code|state|error|errno|returned|responded|answered|response)"
                    + "(?: with| was| is)?\\W{1,3}$");
    private static final Pattern STATUS_LINE = Pattern.compile("^[45]\\d\\d\\b|[45]\\d\\d [A-Z][a-z]");

    /** Reads an {@code error_message}, which names each subscriber that failed and then its chain of causes. */
    public static ErrorCause of(@Nullable String subscription, @Nullable String error, @Nullable String thrownAt) {
        String text = Objects.requireNonNullElse(error, "");
        List<String> subscribers = new ArrayList<>();
        List<String> exceptions = new ArrayList<>();
        List<String> messages = new ArrayList<>();
        for (String part : text.contains(" | ") ? NEXT_SUBSCRIBER.split(text, -1) : new String[] {text}) {
            Matcher thrown = THROWN.matcher(part);
            int start = afterSubscriber(part, thrown);
            if (start > 0) {
                subscribers.add(part.substring(0, start - 2));
            }
            int root = part.lastIndexOf(CAUSED_BY);
            start = root < start ? start : root + CAUSED_BY.length();
            // A wrapper's message often begins with its cause.
            String exception = null;
            while (thrown.region(start, part.length()).lookingAt()) {
                exception = thrown.group(1);
                start = thrown.end();
            }
            if (exception != null) {
                exceptions.add(exception);
            }
            messages.add(masked(part.substring(start, Math.min(part.length(), start + MAX_MESSAGE))));
        }
        return new ErrorCause(
                Objects.requireNonNullElse(subscription, ""),
                String.join(", ", subscribers),
                String.join(", ", exceptions),
                exceptions.isEmpty() || thrownAt == null ? "" : thrownAt,
                String.join(" | ", messages));
    }

    private static int afterSubscriber(String part, Matcher thrown) {
        int colon = part.indexOf(": ");
        boolean named = colon > 0
                && (part.indexOf(' ') == colon + 1
                        || thrown.region(colon + 2, part.length()).lookingAt());
        return named ? colon + 2 : 0;
    }

    private static String masked(String message) {
        String text =
                message.indexOf('@') < 0 ? message : ADDRESS.matcher(message).replaceAll("#");
        return WORD_WITH_DIGIT.matcher(text).replaceAll(word -> isCode(text, word) ? "$0" : "#");
    }

    // Status codes stay in the message, because "HTTP 503" and "HTTP 422" are different errors. Other numbers are
    // masked, because "order 503" and "order 422" are the same error.
    private static boolean isCode(String text, MatchResult word) {
        int start = word.start();
        return word.end() - start <= LONGEST_CODE
                && (BEFORE_CODE
                                .matcher(text)
                                .region(Math.max(0, start - LONGEST_LEAD), start)
                                .find()
                        || STATUS_LINE
                                .matcher(text)
                                .region(start, text.length())
                                .useAnchoringBounds(false)
                                .lookingAt());
    }

    /** What its variants share. Without an exception, as for a broker's refusal, only the message tells errors apart. */
    public ErrorCause group() {
        String shared = exception.isEmpty() ? WORD_WITH_DIGIT.matcher(message).replaceAll("#") : "";
        return new ErrorCause(subscription, subscriber, exception, thrownAt, shared);
    }

    /** An id for this variant, for URLs and logs, which must not contain the error's text. */
    public String id() {
        return idOf("variant");
    }

    /** An id for its group, for the same use as {@link #id}. */
    public String groupId() {
        return group().idOf("group");
    }

    private String idOf(String kind) {
        String text = String.join("\n", kind, subscription, subscriber, exception, thrownAt, message);
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
    }
}
