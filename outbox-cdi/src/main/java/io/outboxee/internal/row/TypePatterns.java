package io.outboxee.internal.row;

import io.outboxee.internal.log.LogText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The event types that a subscriber wants. */
public final class TypePatterns implements Predicate<String> {

    /** A comma or semicolon outside a set, a comment's beginning, or a space after a final wildcard. */
    private static final Pattern RUN_TOGETHER = Pattern.compile("(?<!\\\\)[,;](?![^\\[]*])|\\s#|\\.\\*\\s");

    private final List<String> written;
    private final List<String> patterns;
    private final Set<String> exact;
    private final List<Glob> wildcards;

    private TypePatterns(
            Collection<String> written, Collection<String> patterns, Set<String> exact, List<Glob> wildcards) {
        this.written = List.copyOf(written);
        this.patterns = patterns.stream().sorted().distinct().toList();
        this.exact = Set.copyOf(exact);
        this.wildcards = List.copyOf(wildcards);
    }

    /** Case-sensitive shell patterns, each over the whole type. */
    public static TypePatterns of(Collection<String> patterns) {
        Set<String> exact = new HashSet<>();
        List<Glob> wildcards = new ArrayList<>();
        for (String pattern : patterns) {
            Glob glob = new Glob(pattern);
            String literal = glob.literal();
            if (literal == null) {
                wildcards.add(glob);
            } else {
                exact.add(literal);
            }
        }
        return new TypePatterns(patterns, patterns, exact, wildcards);
    }

    /** The same for patterns that a user has typed. Throws {@link IllegalArgumentException} for one that would hear nothing. */
    public static TypePatterns typed(List<String> patterns) {
        for (String pattern : patterns) {
            if (RUN_TOGETHER.matcher(pattern).find()) {
                throw new IllegalArgumentException(
                        "the pattern " + LogText.quote(pattern) + " looks like a list, or ends in a comment."
                                + " Give each pattern by itself, or put a backslash before a character that is part of the type");
            }
        }
        return of(patterns);
    }

    /** Names in which no character is special. */
    public static TypePatterns exactly(Set<String> names) {
        return new TypePatterns(
                names,
                names.stream()
                        .map(name -> name.replaceAll("[\\\\*?\\[]", "\\\\$0"))
                        .toList(),
                names,
                List.of());
    }

    @Override
    public boolean test(String eventType) {
        if (exact.contains(eventType)) {
            return true;
        }
        for (Glob glob : wildcards) {
            if (glob.matches(eventType)) {
                return true;
            }
        }
        return false;
    }

    /** The types that are named with no wildcard. */
    public Set<String> exact() {
        return exact;
    }

    /** In a fixed order, and in the form that {@link #of} reads. */
    public List<String> patterns() {
        return patterns;
    }

    @Override
    public String toString() {
        return String.join(", ", written);
    }
}
