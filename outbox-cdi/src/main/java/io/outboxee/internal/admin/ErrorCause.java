package io.outboxee.internal.admin;

import io.outboxee.internal.row.ColumnText;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.subscription.registry.Registry;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An error: who met it, what was thrown and where, and its message. Errors that differ only in their messages are one
 * {@link #group()}. What is not known is empty.
 *
 * @param subscription empty for a row of the outbox itself
 * @param exception the class of the root cause
 * @param message that of the root cause or, if it has none, of the nearest exception around it
 */
public record ErrorCause(String subscription, String subscriber, String exception, String thrownAt, String message) {

    private static final int MOST_WORDS = 120;
    private static final String CAUSED_BY = "; caused by ";
    private static final String CLASS = "(?:[a-z_]\\w*+\\.){1,30}+[A-Z][\\w$]*+";
    private static final Pattern NEXT_SUBSCRIBER =
            Pattern.compile(" \\| (?=\\S+: " + CLASS + "|" + Pattern.quote(DeliveryNote.RELAY) + ": )");
    private static final Pattern THROWN = Pattern.compile("(" + CLASS + ")(?:: |$)");
    // A quotation, or a name of several capitalised words, is one word. Otherwise the words after it would have
    // different places in messages that say the same.
    private static final Pattern WORD = Pattern.compile("\"[^\"]*+\"|'[^']*+'"
            + "|(?<= )\\p{Lu}[\\p{L}'-]*+(?: \\p{Lu}[\\p{L}'-]*+){1,5}+"
            + "|[\\p{L}\\p{N}_]++(?:[-.+@'][\\p{L}\\p{N}_]++){0,20}+|\\s++|.");

    static ErrorCause of(RowState row, Registry registry) {
        String queue = row.queue();
        return of(
                queue == null ? null : registry.subscriptionOf(queue),
                row.error(),
                DeliveryNote.parse(row.stored().delivery()).thrownAt());
    }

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
            String exception = null;
            String message = "";
            for (String cause : part.substring(start).split(CAUSED_BY, -1)) {
                // A wrapper's message often begins with its cause.
                int end = 0;
                while (thrown.reset(cause).region(end, cause.length()).lookingAt()) {
                    exception = thrown.group(1);
                    end = thrown.end();
                }
                message = end < cause.length() ? cause.substring(end) : message;
            }
            if (exception != null) {
                exceptions.add(exception);
            }
            messages.add(message);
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

    /** The first words of the message, and what stands between them. A word's index is its place. */
    public List<String> words() {
        return WORD.matcher(message)
                .results()
                .limit(MOST_WORDS)
                .map(MatchResult::group)
                .toList();
    }

    /** What all errors of its group share. */
    public ErrorCause group() {
        return new ErrorCause(subscription, subscriber, exception, thrownAt, "");
    }

    /**
     * An id for the errors of its group that have the same words, apart from some places. It is for URLs and logs, and
     * so has none of the error's text.
     *
     * @param masked the places that may hold any word, each with the exceptions to that
     */
    public String variantId(SortedMap<Integer, Set<String>> masked) {
        StringBuilder id = new StringBuilder(idWithout(words(), masked.keySet()));
        masked.forEach((place, excepted) -> {
            id.append('.').append(place);
            excepted.stream()
                    .map(ErrorCause::hashOf)
                    .sorted()
                    .forEach(hash -> id.append('-').append(hash));
        });
        return id.toString();
    }

    /** Whether it is among the errors that a {@link #groupId} or a {@link #variantId} stands for. */
    public boolean isOf(String id) {
        if (groupId().equals(id)) {
            return true;
        }
        List<String> parts = List.of(id.split("\\.", -1));
        List<String> words = words();
        Set<Integer> masked = new HashSet<>();
        for (String part : parts.subList(1, parts.size())) {
            List<String> placeAndExceptions = List.of(part.split("-", -1));
            int place = Integer.parseInt(placeAndExceptions.get(0));
            if (place >= words.size() || placeAndExceptions.lastIndexOf(hashOf(words.get(place))) > 0) {
                return false;
            }
            masked.add(place);
        }
        return idWithout(words, masked).equals(parts.get(0));
    }

    private String idWithout(List<String> words, Set<Integer> masked) {
        return idOf(IntStream.range(0, words.size())
                .mapToObj(place -> masked.contains(place) ? "" : words.get(place))
                .collect(Collectors.joining("\n", "variant\n", "")));
    }

    private static String hashOf(String word) {
        return ColumnText.hash(word).substring("sha256:".length(), "sha256:".length() + 8);
    }

    /** An id for its group, which has none of the error's text either. */
    public String groupId() {
        return idOf("group");
    }

    private String idOf(String rest) {
        String text = String.join("\n", subscription, subscriber, exception, thrownAt, rest);
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
    }
}
