package io.outboxee.internal.payload;

import jakarta.json.bind.annotation.JsonbCreator;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbNumberFormat;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import java.beans.ConstructorProperties;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The members that the JSON of one class may have, and the field that JSON-B fills from each. */
final class Members {

    private static final int NOT_SETTABLE = Modifier.STATIC | Modifier.TRANSIENT | Modifier.FINAL;

    /** The constructor or factory that JSON-B calls with arguments, if there is one. */
    final @Nullable Executable creator;

    /** The creator's parameters come first. */
    final List<Slot> slots = new ArrayList<>();

    /** The names of the fields that have a getter, but that JSON-B has no way to set. */
    final List<String> unsettable = new ArrayList<>();

    private final Type owner;
    private final Class<?> raw;
    private final Mappings mappings;
    private final Map<String, List<Slot>> byName = new HashMap<>();
    private final Map<String, List<Slot>> byBareName = new HashMap<>();
    private final Set<String> ownBareNames = new HashSet<>();

    Members(Type owner, Mappings mappings) {
        this.owner = owner;
        this.mappings = mappings;
        raw = Types.raw(owner);
        creator = mappings.isJsonb() ? creatorOf(raw) : null;
        if (creator != null) {
            addParameters(creator);
        }
        for (Property property : Property.allOf(raw)) {
            // Of another mapper's rules nothing is known, so every field counts.
            (mappings.isJsonb()
                            ? settableAs(property)
                            : property.fields().findFirst().map(Field::getGenericType))
                    .ifPresent(type -> add(property, type, null));
        }
        // Senders may use the name that JSON-B reads, where that is not the one that it writes.
        slots.forEach(slot -> byBareName.putIfAbsent(Mappings.bare(slot.readAs), List.of(slot)));
        for (Property property : Property.allOf(raw)) {
            String name = nameOf(property.name(), property.annotations());
            if (property.isPublic()
                    && addWritten(name)
                    && property.state() != null
                    && !mappings.isWrittenByApplication(raw)) {
                unsettable.add(name);
            }
        }
        Mappings.annotationsAround(raw)
                .flatMap(each -> each instanceof JsonbTypeInfo subtypes ? Stream.of(subtypes.key()) : Stream.empty())
                .forEach(this::addWritten);
    }

    /** The field of exactly this name, or else all those whose names differ from it only in case and separators. */
    List<Slot> filledBy(String member) {
        List<Slot> exact = byName.get(member);
        return exact != null ? exact : byBareName.getOrDefault(Mappings.bare(member), List.of());
    }

    /** Whether the class itself writes such a member, which is then no trace of another class or of an older name. */
    boolean writes(String member) {
        return ownBareNames.contains(Mappings.bare(member));
    }

    /** Notes a name that the class writes, and tells whether no field is filled from it. */
    private boolean addWritten(String name) {
        ownBareNames.add(Mappings.bare(name));
        return byName.putIfAbsent(name, List.of()) == null;
    }

    private static @Nullable Executable creatorOf(Class<?> type) {
        List<Executable> constructors = List.of(type.getDeclaredConstructors());
        return Stream.concat(constructors.stream(), Arrays.stream(type.getDeclaredMethods()))
                .filter(candidate -> candidate.isAnnotationPresent(JsonbCreator.class))
                .findFirst()
                .or(() -> constructors.stream()
                        .filter(candidate -> (type.isRecord() && constructors.size() == 1)
                                || candidate.isAnnotationPresent(ConstructorProperties.class))
                        .findFirst())
                .orElse(null);
    }

    private void addParameters(Executable creator) {
        ConstructorProperties listed = creator.getAnnotation(ConstructorProperties.class);
        Parameter[] parameters = creator.getParameters();
        for (int i = 0; i < parameters.length; i++) {
            Parameter parameter = parameters[i];
            JsonbProperty renamed = parameter.getAnnotation(JsonbProperty.class);
            String own = renamed != null && !parameter.isNamePresent() ? renamed.value() : parameter.getName();
            String name = listed != null && i < listed.value().length ? listed.value()[i] : own;
            Property property = Property.allOf(raw).stream()
                    .filter(each -> each.name().equals(name))
                    .findFirst()
                    .orElseGet(() -> new Property(name, null, List.of(), List.of()));
            add(property, parameter.getParameterizedType(), parameter);
        }
    }

    private Optional<Type> settableAs(Property property) {
        Optional<Field> field = property.fields().findFirst();
        List<Method> setters = property.setters().toList();
        if (field.filter(each -> (each.getModifiers() & NOT_SETTABLE) != 0).isPresent()) {
            return Optional.empty();
        }
        if (setters.isEmpty() || !mappings.isVisible(raw, setters.get(0))) {
            return field.filter(each -> mappings.isVisible(raw, each)
                            && (setters.isEmpty() || !Modifier.isPublic(each.getModifiers())))
                    .map(Field::getGenericType);
        }
        // Which of several overloads JSON-B picks is not defined.
        Method setter = setters.get(0);
        boolean overloaded =
                setters.stream().skip(1).anyMatch(other -> other.getDeclaringClass() == setter.getDeclaringClass());
        return Optional.of(overloaded ? Object.class : setter.getGenericParameterTypes()[0]);
    }

    private void add(Property property, Type declared, @Nullable Parameter parameter) {
        List<Annotation> annotations = Stream.concat(
                        Stream.ofNullable(parameter).flatMap(Property::annotationsOn), property.annotations().stream())
                .toList();
        String name = nameOf(property.name(), annotations);
        if (byName.containsKey(name)
                || (mappings.isJsonb() && annotations.stream().anyMatch(JsonbTransient.class::isInstance))) {
            return;
        }
        Type type = Types.resolve(declared, owner);
        boolean isOptional = Kind.isOptional(Types.raw(type));
        // In reading, JSON-B heeds no name on a getter, and for a creator's parameter only the parameter's own.
        Stream<? extends AnnotatedElement> naming =
                parameter != null ? Stream.of(parameter) : Stream.concat(property.setters(), property.fields());
        Optional<Type> ownAdapter = Mappings.convertedFrom(annotations);
        boolean isConverted = ownAdapter.isPresent()
                || mappings.convertedFrom(Kind.of(type) == Kind.OPTIONAL ? Types.content(type) : type)
                        .isPresent();
        boolean hasSetter = parameter == null && property.setters().findAny().isPresent();
        // What has only a setter is in no payload that the class writes. Every library's Nullable counts.
        boolean mayBeAbsent = isOptional
                || (hasSetter
                        && property.setters().count() == property.members().size())
                || (!Types.raw(type).isPrimitive()
                        && annotations.stream().map(Property::nameOf).anyMatch("Nullable"::equals));
        List<Annotation> around = Stream.concat(annotations.stream(), Mappings.annotationsAround(raw))
                .toList();
        Slot slot = new Slot(
                property.name(),
                name,
                naming.anyMatch(each -> each.isAnnotationPresent(JsonbProperty.class))
                        ? name
                        : mappings.translate(property.name()),
                type,
                ownAdapter,
                isConverted,
                mappings.dateFormat(around),
                around.stream().anyMatch(each -> each instanceof JsonbDateFormat || each instanceof JsonbNumberFormat),
                mayBeAbsent,
                (isConverted || (hasSetter && !isOptional)) && (parameter != null || startsNull(property)));
        slots.add(slot);
        byName.put(name, List.of(slot));
        byBareName
                .computeIfAbsent(Mappings.bare(name), unused -> new ArrayList<>())
                .add(slot);
    }

    private String nameOf(String javaName, List<Annotation> annotations) {
        return annotations.stream()
                .flatMap(each -> each instanceof JsonbProperty renamed ? Stream.of(renamed.value()) : Stream.empty())
                .findFirst()
                .filter(name -> !name.isEmpty())
                .orElseGet(() -> mappings.translate(javaName));
    }

    private boolean startsNull(Property property) {
        try {
            Constructor<?> constructor = raw.getDeclaredConstructor();
            return creator == null
                    && mappings.isJsonb()
                    && property.state() != null
                    && constructor.trySetAccessible()
                    && property.valueIn(constructor.newInstance()) == null;
        } catch (ReflectiveOperationException cannotBeMadeEmpty) {
            return false;
        }
    }

    /**
     * One field, with all that reading needs to know of it.
     *
     * @param name as the class writes it
     * @param readAs the name under which JSON-B looks for it
     * @param ownAdapter what the adapter in its annotations reads; {@code Object} for a deserializer
     * @param isConverted whether any adapter or deserializer would be given its null
     * @param dateFormat the application's, if it has set one
     * @param formatted whether an annotation gives it a date or number format
     * @param dropsNull whether its null is left out. Many adapters and setters throw at one, and it stays null without them.
     */
    record Slot(
            String javaName,
            String name,
            String readAs,
            Type type,
            Optional<Type> ownAdapter,
            boolean isConverted,
            @Nullable DateTimeFormatter dateFormat,
            boolean formatted,
            boolean mayBeAbsent,
            boolean dropsNull) {}
}
