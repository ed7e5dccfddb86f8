package io.outboxee.internal.payload;

import io.outboxee.internal.row.Subject;
import jakarta.json.JsonArray;
import jakarta.json.JsonNumber;
import jakarta.json.JsonString;
import jakarta.json.JsonStructure;
import jakarta.json.JsonValue;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stored values from which a class gets its personal ones, where names do not tell: an upcast, an adapter or a
 * mapper may rename, move, join, split or respell them. It changes one stored value at a time, reads the payload again,
 * and sees whether a personal value has changed with it.
 */
final class ValueOrigins {

    private final Function<String, Optional<Object>> reader;
    private final Subject subject;

    /** The function reads a payload as one class, through any upcasts, and is empty if it cannot. */
    ValueOrigins(Function<String, Optional<Object>> reader, Subject subject) {
        this.reader = reader;
        this.subject = subject;
    }

    /**
     * Empty if the payload cannot be read, or does not name the subject.
     *
     * @param known pointers that names have revealed. If those account for every personal value, nothing is tried.
     */
    Optional<Traced> find(JsonValue payload, Set<String> known) {
        Reading stored = new Reading(payload);
        if (!stored.namesSubject) {
            return Optional.empty();
        }
        List<String> unexplained = new ArrayList<>(stored.personal);
        known.stream()
                .filter(pointer -> known.stream().noneMatch(outer -> pointer.startsWith(outer + "/")))
                .flatMap(pointer -> JsonPlaces.scalars(((JsonStructure) payload).getValue(pointer)))
                .forEach(unexplained::remove);
        Set<String> origins = new LinkedHashSet<>(known);
        if (unexplained.isEmpty()) {
            return Optional.of(new Traced(origins, true));
        }
        origins.addAll(stored.trials(origins)
                .filter(Trial::showsInAPersonalValue)
                .map(Trial::pointer)
                .toList());
        origins.addAll(stored.without(origins)
                .trials(origins)
                .filter(Trial::isPersonalCode)
                .map(Trial::pointer)
                .toList());
        return Optional.of(
                new Traced(origins, stored.without(origins).trials(origins).noneMatch(Trial::mayBePersonal)));
    }

    /** Small changes, which most formats survive: of the last letter or digit, of the first, and of all. */
    private static Stream<JsonValue> variants(JsonValue value) {
        if (value instanceof JsonNumber number) {
            BigDecimal was = number.bigDecimalValue();
            return Stream.of(was.add(was.ulp()), was.subtract(was.ulp()), was.add(was))
                    .map(ParsedPayload.JSON::createValue);
        }
        if (!(value instanceof JsonString text)) {
            return Stream.of(value.equals(JsonValue.TRUE) ? JsonValue.FALSE : JsonValue.TRUE);
        }
        return Stream.of("[\\p{L}\\d](?=[^\\p{L}\\d]*+$)", "(?<![\\s\\S])[\\p{L}\\d]", "\\d", "\\p{L}")
                .map(places -> Pattern.compile(places).matcher(text.getString()).replaceAll(ValueOrigins::another))
                .map(ParsedPayload.JSON::createValue);
    }

    private static String another(MatchResult character) {
        char was = character.group().charAt(0);
        return Character.isDigit(was) ? (was == '1' ? "2" : "1") : Character.toLowerCase(was) == 'a' ? "b" : "a";
    }

    /**
     * Where a subject's personal values are stored.
     *
     * @param isComplete false if a personal value is left that may come from another place
     */
    record Traced(Set<String> pointers, boolean isComplete) {}

    /** One stored scalar that a personal value depends on, and what is read with it, with null, and with other values. */
    private record Trial(String pointer, JsonValue value, Reading stored, Reading nulled, List<Reading> changed) {

        /**
         * Personal values also depend on the subject and on a version number, but a change of those makes them vanish
         * instead of changing them. An enum constant survives no change, so it is known by its text.
         */
        boolean showsInAPersonalValue() {
            return changed.stream()
                            .anyMatch(other -> other.personal.size() == stored.personal.size()
                                    && !other.personal.equals(stored.personal))
                    || (value instanceof JsonString text
                            && stored.personal.stream()
                                    .map(Mappings::bare)
                                    .anyMatch(Mappings.bare(text.getString())::equals)
                            && (nulled.namesSubject || survivesNoChange()));
        }

        /**
         * Whether it stands for a personal value, as "F" may for {@code FEMALE}. A version number does not count, since
         * it survives a change, and the other values are read wrongly without it.
         */
        boolean isPersonalCode() {
            return nulled.isReadable
                    && !isKeptOpenly()
                    && !nulled.personal.containsAll(stored.personal)
                    && (nulled.others.equals(stored.others) || (nulled.namesSubject && survivesNoChange()));
        }

        /** Whether the trials cannot tell it from a version number, or from a code that the event cannot do without. */
        boolean mayBePersonal() {
            return !isKeptOpenly()
                    && (nulled.isReadable
                            ? nulled.namesSubject && !nulled.personal.containsAll(stored.personal)
                            : survivesNoChange());
        }

        /**
         * Whether the class has this very text in a member that is not personal, as it has an enum on which a personal
         * value depends. The texts are counted, or a personal code would hide behind another value that equals it.
         */
        private boolean isKeptOpenly() {
            if (!(value instanceof JsonString text)) {
                return false;
            }
            Predicate<String> isSame = other -> Mappings.bare(other).equals(Mappings.bare(text.getString()));
            return stored.others.stream().filter(isSame).count()
                    >= JsonPlaces.scalars(stored.json).filter(isSame).count();
        }

        private boolean survivesNoChange() {
            return changed.stream().noneMatch(other -> other.isReadable);
        }
    }

    /** The values that the class gets from one JSON text. They are sorted, as a set may come back in another order. */
    private final class Reading {
        private final JsonValue json;
        private final boolean isReadable;
        private final boolean namesSubject;
        private final List<String> personal;
        private final List<String> others;

        Reading(JsonValue json) {
            this.json = json;
            Object event = reader.apply(json.toString()).orElse(null);
            Ownership<Object> found = new Ownership<>();
            collect(event, true, found, Collections.newSetFromMap(new IdentityHashMap<>()));
            isReadable = event != null;
            namesSubject = found.ofSubject().isPresent();
            personal = scalars(found.ofSubject(), member -> true);
            others = scalars(event, member -> !member.isPersonal());
        }

        /** With null at these places, except where the subject could then no longer be found. */
        Reading without(Set<String> pointers) {
            Reading rest = this;
            for (String pointer : pointers) {
                Reading less = rest.with(pointer, JsonValue.NULL);
                rest = less.namesSubject ? less : rest;
            }
            return rest;
        }

        Stream<Trial> trials(Set<String> except) {
            return personal.isEmpty() ? Stream.empty() : trialsIn("", json, except);
        }

        private Stream<Trial> trialsIn(String at, JsonValue parent, Set<String> except) {
            return JsonPlaces.children(at, parent).entrySet().stream()
                    .filter(child -> !except.contains(child.getKey())
                            && !child.getValue().equals(JsonValue.NULL))
                    .flatMap(child -> trialsOf(child.getKey(), child.getValue(), except));
        }

        private Stream<Trial> trialsOf(String pointer, JsonValue value, Set<String> except) {
            Reading nulled = with(pointer, value instanceof JsonArray ? JsonValue.EMPTY_JSON_ARRAY : JsonValue.NULL);
            if (nulled.personal.equals(personal)) {
                return Stream.empty();
            }
            if (value instanceof JsonStructure) {
                return trialsIn(pointer, value, except);
            }
            List<Reading> changed = variants(value)
                    .filter(other -> !other.equals(value))
                    .map(other -> with(pointer, other))
                    .toList();
            return Stream.of(new Trial(pointer, value, this, nulled, changed));
        }

        private Reading with(String pointer, JsonValue value) {
            return new Reading(JsonPlaces.replaced(json, Set.of(pointer), value));
        }
    }

    private void collect(@Nullable Object value, boolean inherited, Ownership<Object> found, Set<Object> seen) {
        Stream<?> content = value == null ? null : Property.contentOf(value);
        if (content != null && seen.add(value)) {
            content.forEach(each -> collect(each, inherited, found, seen));
        } else if (value != null && Kind.of(value.getClass()) == Kind.BEAN && seen.add(value)) {
            List<Property> members = Property.erasableOf(value.getClass());
            boolean owned = found.enter(
                    inherited,
                    members.stream()
                            .filter(Property::isSubject)
                            .flatMap(member -> scalars(member.valueIn(value), inner -> true).stream())
                            .map(subject::is));
            for (Property member : members) {
                Object inner = member.valueIn(value);
                if (member.isPersonal() && owned && inner != null) {
                    found.add(inner);
                } else {
                    collect(inner, owned, found, seen);
                }
            }
        }
    }

    private static List<String> scalars(@Nullable Object root, Predicate<Property> counts) {
        return Property.valuesIn(root, (owner, property) -> counts.test(property)).stream()
                .filter(value -> Kind.of(value.getClass()) != Kind.BEAN)
                .flatMap(value -> value instanceof JsonValue json ? JsonPlaces.scalars(json) : Stream.of(textOf(value)))
                .sorted()
                .toList();
    }

    // An array of primitives has no text of its own.
    private static String textOf(Object value) {
        String inBrackets = Arrays.deepToString(new Object[] {value});
        return inBrackets.substring(1, inBrackets.length() - 1);
    }
}
