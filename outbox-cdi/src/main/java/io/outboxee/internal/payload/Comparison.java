package io.outboxee.internal.payload;

import jakarta.json.JsonValue;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.net.URL;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares what was fired with what was read back, field by field, so that no class needs an {@code equals}. */
final class Comparison {

    private static final String MAKE_IT_A_PROPERTY =
            "give it a public getter, and a setter or a @JsonbCreator's parameter"
                    + " of the same name, or mark it @JsonbTransient if it is not meant to be sent";

    // Pairing the elements of two sets can take quadratic time.
    private static final int MAX_STEPS = 200_000;
    private static final Set<Object> EMPTY =
            Set.of(Optional.empty(), OptionalInt.empty(), OptionalLong.empty(), OptionalDouble.empty());

    private final Mappings mappings;

    private final Set<Object> ancestors = Collections.newSetFromMap(new IdentityHashMap<>());
    private Map<PropertyPath, Finding> findings = new LinkedHashMap<>();
    private int steps;

    private Comparison(Mappings mappings) {
        this.mappings = mappings;
    }

    static List<Finding> of(Object fired, @Nullable Object arrived, Type type, Mappings mappings) {
        Comparison comparison = new Comparison(mappings);
        comparison.compare(new Place(PropertyPath.ROOT, type, false), fired, arrived);
        return comparison.findings.values().stream().limit(Finding.MOST).toList();
    }

    static boolean isEmptyOptional(Object value) {
        return EMPTY.stream().anyMatch(empty -> empty.equals(value));
    }

    /**
     * Whether this is a collection that adds fields to one of the JDK's, such as a page that extends {@code ArrayList}. The
     * fields of a collection that is implemented from scratch only store its elements.
     */
    static boolean isContainerWithFields(Object value) {
        Class<?> parent = value.getClass().getSuperclass();
        return (value instanceof Collection || value instanceof Map)
                && !Kind.isJdk(value.getClass())
                && Kind.isJdk(parent)
                && parent != Object.class
                && !Modifier.isAbstract(parent.getModifiers());
    }

    static Finding ofContainerFields(PropertyPath path, Object fired) {
        return new Finding(
                path,
                "only the elements of a " + fired.getClass().getName() + " arrive, not its fields",
                "let the class hold the collection instead of extending it");
    }

    private void compare(Place place, @Nullable Object fired, @Nullable Object arrived) {
        if (++steps > MAX_STEPS) {
            return;
        }
        if (fired == null) {
            // An empty Optional in place of a null one is no loss.
            if (arrived != null && !isEmptyOptional(arrived)) {
                report(
                        place,
                        "null arrives as a value",
                        "drop the field's initial value, or let its null be written; a map's key cannot be null");
            }
        } else if (arrived == null && Optional.empty().equals(fired)) {
            report(place, "an empty Optional arrives as null", "start the field at Optional.empty()");
        } else if (arrived == null) {
            report(
                    place,
                    "a " + fired.getClass().getName() + " arrives as null",
                    Finding.remedy(mappings, MAKE_IT_A_PROPERTY));
        } else if (isConverted(place, fired)) {
            // An adapter may rebuild the object in another way, so only the class's own equals can show a loss.
            if (definesEquals(fired)
                    && !isEqual(fired, arrived)
                    && differs(() -> compareValues(place, fired, arrived))) {
                report(
                        place,
                        "a " + fired.getClass().getName() + " comes back from its adapter unequal",
                        "make the adapter keep all that equals compares");
            }
        } else {
            compareValues(place, fired, arrived);
        }
    }

    private void compareValues(Place place, Object fired, Object arrived) {
        if (!ancestors.add(fired)) {
            return;
        }
        if (fired instanceof JsonValue) {
            if (!fired.equals(arrived)) {
                reportValue(place, fired);
            }
        } else if (fired instanceof Optional<?> was && arrived instanceof Optional<?> is) {
            compare(new Place(place.path(), Types.content(place.type()), false), was.orElse(null), is.orElse(null));
        } else if (fired instanceof Map<?, ?> was && arrived instanceof Map<?, ?> is) {
            compareMaps(place, was, is);
        } else if (fired instanceof Collection<?> was && arrived instanceof Collection<?> is) {
            compareCollections(place, was, is);
        } else if (fired.getClass().isArray() && arrived.getClass().isArray()) {
            compareInOrder(place, elements(fired), elements(arrived));
        } else if (!isOfOneClass(place, fired, arrived)) {
            reportClass(place, fired, arrived);
        } else if (Kind.of(fired.getClass()) == Kind.BEAN) {
            compareFields(place, fired, arrived);
        } else if (!isEqual(fired, arrived)) {
            reportValue(place, fired);
        }
        if (isContainerWithFields(fired)
                && fired.getClass() == arrived.getClass()
                && differs(() -> compareFields(place, fired, arrived))) {
            findings.putIfAbsent(place.path(), ofContainerFields(place.path(), fired));
        }
        ancestors.remove(fired);
    }

    private void compareFields(Place place, Object fired, Object arrived) {
        Type owner = Types.raw(place.type()) == fired.getClass() ? place.type() : fired.getClass();
        for (Property property : Property.stateOf(fired.getClass())) {
            Object was = property.valueIn(fired);
            Object is = property.valueIn(arrived);
            // Most fields are such scalars, and working out their place would take longer than reading them back.
            if (was != null && Scalars.isExact(was.getClass()) && was.equals(is)) {
                continue;
            }
            Place inner = new Place(
                    place.path().property(property.name()),
                    property.typeIn(owner),
                    Mappings.convertedFrom(property.annotations()).isPresent());
            compare(inner, was, is);
        }
    }

    private void compareCollections(Place place, Collection<?> fired, Collection<?> arrived) {
        if (fired instanceof Set && !(arrived instanceof Set) && Types.raw(place.type()) == Object.class) {
            reportClass(place, fired, arrived);
        } else if (arrived instanceof Set && !(arrived instanceof SortedSet)) {
            pair(place, place.element(Types.content(place.type())), fired, arrived);
        } else {
            compareInOrder(place, new ArrayList<>(fired), new ArrayList<>(arrived));
        }
    }

    private void compareInOrder(Place place, List<?> fired, List<?> arrived) {
        if (fired.size() != arrived.size()) {
            reportCount(place);
            return;
        }
        Place element = place.element(Types.content(place.type()));
        for (int i = 0; i < fired.size(); i++) {
            compare(element, fired.get(i), arrived.get(i));
        }
    }

    private void compareMaps(Place place, Map<?, ?> fired, Map<?, ?> arrived) {
        Place key = place.element(Types.key(place.type()));
        Place value = place.element(Types.content(place.type()));
        if (fired instanceof SortedMap && SortedMap.class.isAssignableFrom(Types.raw(place.type()))) {
            Place keys = new Place(place.path(), Object.class, false);
            compareInOrder(keys, new ArrayList<>(fired.keySet()), new ArrayList<>(arrived.keySet()));
        }
        pair(place, key, fired.keySet(), arrived.keySet())
                .forEach(pair -> compare(value, fired.get(pair.fired()), arrived.get(pair.arrived())));
    }

    /** Finds each element's counterpart, by {@code equals} where that works and else by search, and compares them. */
    private List<Pair> pair(Place whole, Place element, Collection<?> fired, Collection<?> arrived) {
        Map<Object, Object> byEquals = new HashMap<>();
        arrived.forEach(each -> byEquals.put(each, each));
        List<Pair> pairs = new ArrayList<>();
        List<Object> unpaired = new ArrayList<>();
        for (Object each : fired) {
            if (byEquals.containsKey(each)) {
                pairs.add(new Pair(each, byEquals.remove(each)));
            } else {
                unpaired.add(each);
            }
        }
        pairs.forEach(pair -> compare(element, pair.fired(), pair.arrived()));
        List<Object> left = new ArrayList<>(byEquals.values());
        List<Object> changed = new ArrayList<>();
        for (Object each : unpaired) {
            OptionalInt match = IntStream.range(0, left.size())
                    .filter(i -> !differs(() -> compare(element, each, left.get(i))))
                    .findFirst();
            match.ifPresentOrElse(i -> pairs.add(new Pair(each, left.remove(i))), () -> changed.add(each));
        }
        if (fired.size() != arrived.size()) {
            reportCount(whole);
        } else if (!changed.isEmpty() && !left.isEmpty()) {
            compare(element, changed.get(0), left.get(0));
        }
        // Past the limit everything seems to match, so these pairs would be arbitrary.
        return steps > MAX_STEPS ? List.of() : pairs;
    }

    /** Runs a comparison without keeping what it finds. */
    private boolean differs(Runnable comparing) {
        Map<PropertyPath, Finding> kept = findings;
        findings = new LinkedHashMap<>();
        comparing.run();
        boolean differs = !findings.isEmpty();
        findings = kept;
        return differs;
    }

    private boolean isConverted(Place place, Object fired) {
        return place.converted()
                || mappings.of(place.type()).convertedFrom().isPresent()
                || (Types.raw(place.type()) != Object.class
                        && mappings.of(fired.getClass()).convertedFrom().isPresent());
    }

    private void reportValue(Place place, Object fired) {
        String remedy = MAKE_IT_A_PROPERTY
                + "; and see that no format, constructor, getter or setter changes it, or register an adapter";
        report(
                place,
                "a " + fired.getClass().getName() + " arrives with another value than was fired",
                Finding.remedy(mappings, remedy));
    }

    private void reportClass(Place place, Object fired, Object arrived) {
        Class<?> declared = Types.raw(place.type());
        String remedy;
        if (!declared.isInstance(fired)) {
            remedy = "the listener's type argument is not the fired one; use an event class for each";
        } else if (Kind.of(declared) != Kind.BEAN) {
            remedy = "declare it with its own type, not as " + declared.getSimpleName();
        } else if (mappings.isJsonb()) {
            remedy = "list the subtype in @JsonbTypeInfo on " + declared.getName();
        } else {
            remedy = "have the PayloadMapper write the subtype of " + declared.getName() + ", as with @JsonTypeInfo";
        }
        report(
                place,
                "a " + fired.getClass().getName() + " arrives as a "
                        + arrived.getClass().getName(),
                remedy);
    }

    private void reportCount(Place place) {
        report(
                place,
                "the number of elements changes",
                "see that they stay distinct when read back, and that no constructor or setter adds or drops any");
    }

    private void report(Place place, String loss, String remedy) {
        findings.putIfAbsent(place.path(), new Finding(place.path(), loss, remedy));
    }

    // The JDK has several classes behind such types as ZoneId and Date.
    private static boolean isOfOneClass(Place place, Object fired, Object arrived) {
        Class<?> declared = Types.raw(place.type());
        return fired.getClass() == arrived.getClass()
                || (Kind.isJdk(fired.getClass())
                        && declared != Object.class
                        && declared != Number.class
                        && Kind.isJdk(declared));
    }

    @SuppressWarnings("JavaUtilDate")
    private static boolean isEqual(Object fired, Object arrived) {
        if (fired instanceof Calendar was && arrived instanceof Calendar is) {
            return was.toInstant().equals(is.toInstant()) && was.getTimeZone().hasSameRules(is.getTimeZone());
        }
        if (fired instanceof Date was && arrived instanceof Date is && was.getClass() != is.getClass()) {
            return was.getTime() == is.getTime()
                    && !(was instanceof Timestamp stamp && stamp.getNanos() % 1_000_000 != 0);
        }
        // A URL's equals asks a name server.
        if (definesEquals(fired) && !(fired instanceof URL)) {
            return fired.equals(arrived);
        }
        String text = fired.toString();
        // A class with neither equals nor toString cannot be compared, and counts as unchanged.
        return text.equals(arrived.toString())
                || text.endsWith("@" + Integer.toHexString(System.identityHashCode(fired)));
    }

    private static boolean definesEquals(Object value) {
        try {
            return value.getClass().getMethod("equals", Object.class).getDeclaringClass() != Object.class;
        } catch (NoSuchMethodException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private static List<?> elements(Object array) {
        return IntStream.range(0, Math.min(Array.getLength(array), MAX_STEPS))
                .mapToObj(i -> Array.get(array, i))
                .toList();
    }

    /**
     * A value's place in the payload, and the type that is declared there.
     *
     * @param converted whether an annotation gives this property an adapter
     */
    private record Place(PropertyPath path, Type type, boolean converted) {

        Place element(Type content) {
            return new Place(path.element(), content, false);
        }
    }

    private record Pair(@Nullable Object fired, @Nullable Object arrived) {}
}
