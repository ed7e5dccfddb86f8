package io.outboxee.internal.payload;

import io.outboxee.internal.log.LogText;
import jakarta.json.JsonStructure;
import jakarta.json.JsonValue;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The type of a listener's payload: the event types that it names, and what each of them is read as. */
public final class PayloadType {

    private final Type type;
    private final Map<String, Class<?>> classes = new LinkedHashMap<>();

    private PayloadType(Type type) {
        this.type = type;
        Class<?> raw = Types.raw(type);
        if (isContainer(raw)) {
            return;
        }
        if (isScalar(raw)) {
            throw new IllegalArgumentException("a payload is an object or an array, and cannot be read as "
                    + raw.getName() + "; for the JSON text, take an EventEnvelope");
        }
        addWithPermittedSubtypes(raw);
        Map<String, Class<?>> permitted = new LinkedHashMap<>(classes);
        Stream.concat(permitted.values().stream(), Stream.of(raw))
                .forEach(parent -> addListedSubtypes(parent, permitted.keySet()));
    }

    /**
     * Throws {@link IllegalArgumentException}, with the remedy, if no payload can be of this type.
     *
     * @param declared the parameter's generic type
     * @param erased the parameter's class, which serves where a type variable stays open
     * @param bean the class whose supertypes give the type variables their values
     */
    public static PayloadType of(Type declared, Class<?> erased, Class<?> bean) {
        Type resolved = Types.resolve(declared, bean);
        return new PayloadType(resolved instanceof TypeVariable<?> ? erased : resolved);
    }

    /** Adds a class under one of its names, unless another class has that name. */
    public static void claimName(String name, Class<?> type, Map<String, Class<?>> classes) {
        Class<?> other = classes.putIfAbsent(name, type);
        if (other != null && other != type) {
            throw new IllegalArgumentException(other.getName() + " and " + type.getName() + " both have the type name "
                    + LogText.quote(name) + "; give one of them another with @EventType");
        }
    }

    /**
     * By type name and alias: its own class, and the subtypes that {@code permits} or {@link JsonbTypeInfo} lists. Empty
     * for a map, a list and the like, which name no event.
     */
    public Map<String, Class<?>> classes() {
        return classes;
    }

    /** Throws if a listener with no patterns would never be called, as subtypes are stored under their own names. */
    public void checkNamesEvents() {
        for (Class<?> each : classes.values()) {
            if (!namesEvents(each)) {
                throw new IllegalArgumentException(each.getName()
                        + " is abstract, and its subtypes are unknown; seal it, list them in @JsonbTypeInfo, or give"
                        + " patterns");
            }
        }
    }

    /** What an event of this type is read as. Throws if a sealed type has no subtype of that name. */
    public Type target(String eventType) {
        return findTarget(eventType)
                .orElseThrow(() -> new IllegalArgumentException(
                        "No subtype of " + type.getTypeName() + " has the type name " + LogText.quote(eventType)));
    }

    Optional<Type> findTarget(String eventType) {
        Class<?> named = classes.get(eventType);
        if (named == null) {
            return raw().isSealed() ? Optional.empty() : Optional.of(type);
        }
        return Optional.of(named == raw() ? type : named);
    }

    /** Whether an upcast's result is for this parameter: it is of its class, or has the name of one of its classes. */
    boolean takes(Class<?> newer) {
        return !classes.isEmpty()
                && (raw().isAssignableFrom(newer)
                        || classes.containsKey(EventClass.of(newer).name()));
    }

    /** Every type that a payload may be read as. */
    List<Type> targets() {
        return classes.isEmpty()
                ? List.of(type)
                : classes.keySet().stream().map(this::target).distinct().toList();
    }

    Class<?> raw() {
        return Types.raw(type);
    }

    private void addWithPermittedSubtypes(Class<?> each) {
        if (!each.isSealed() || !Modifier.isAbstract(each.getModifiers())) {
            EventClass.of(each).names().forEach(name -> claimName(name, each, classes));
        }
        if (each.isSealed()) {
            for (Class<?> subtype : each.getPermittedSubclasses()) {
                addWithPermittedSubtypes(subtype);
            }
        }
    }

    private void addListedSubtypes(Class<?> parent, Set<String> taken) {
        JsonbTypeInfo declared = parent.getAnnotation(JsonbTypeInfo.class);
        if (declared == null) {
            return;
        }
        for (JsonbSubtype listed : declared.value()) {
            Class<?> subtype = listed.type();
            if (subtype == parent || !parent.isAssignableFrom(subtype)) {
                continue;
            }
            // Subtypes that share a name are read as their parent, and JSON-B tells them apart.
            for (String name : EventClass.of(subtype).names()) {
                if (!taken.contains(name) && !Modifier.isAbstract(subtype.getModifiers())) {
                    classes.merge(name, subtype, (other, same) -> other == same ? same : raw());
                }
            }
            addListedSubtypes(subtype, taken);
        }
    }

    private static boolean namesEvents(Class<?> type) {

        return !Modifier.isAbstract(type.getModifiers())
                || type.isSealed()
                || type.isAnnotationPresent(JsonbTypeInfo.class)
                || EventClass.statesItsName(type);
    }

    private static boolean isScalar(Class<?> type) {
        return type.isPrimitive() || type.isEnum() || type.getName().startsWith("java.");
    }

    private static boolean isContainer(Class<?> type) {
        return type == Object.class
                || type == JsonValue.class
                || type.isArray()
                || JsonStructure.class.isAssignableFrom(type)
                || Map.class.isAssignableFrom(type)
                || Collection.class.isAssignableFrom(type);
    }
}
