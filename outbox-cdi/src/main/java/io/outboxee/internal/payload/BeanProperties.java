package io.outboxee.internal.payload;

import static java.beans.Introspector.decapitalize;

import jakarta.json.bind.annotation.JsonbCreator;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.json.bind.config.PropertyVisibilityStrategy;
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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the creator and the properties of one class, by JSON-B's rules. */
final class BeanProperties {

    private static final int NOT_SETTABLE = Modifier.STATIC | Modifier.TRANSIENT | Modifier.FINAL;

    private final Type owner;
    private final Map<String, Accessors> members = new TreeMap<>();

    BeanProperties(Type owner) {
        this.owner = owner;
        Types.withSupertypes(Types.raw(owner)).filter(type -> !Kind.isJdk(type)).forEach(this::collect);
    }

    /** The constructor or factory that JSON-B calls with arguments, if there is one. */
    static Optional<Executable> creator(Class<?> type) {
        List<Executable> constructors = List.of(type.getDeclaredConstructors());
        return Stream.concat(constructors.stream(), Arrays.stream(type.getDeclaredMethods()))
                .filter(candidate -> candidate.isAnnotationPresent(JsonbCreator.class))
                .findFirst()
                .or(() -> constructors.stream()
                        .filter(candidate -> (type.isRecord() && constructors.size() == 1)
                                || candidate.isAnnotationPresent(ConstructorProperties.class))
                        .findFirst());
    }

    /** What JSON-B fills: the creator's parameters first, then the visible setters and fields. */
    List<Property> settable(PropertyVisibilityStrategy visibility) {
        List<Property> properties = new ArrayList<>();
        creator(Types.raw(owner)).ifPresent(creator -> addParameters(creator, properties));
        members.forEach((name, found) -> found.settableAs(visibility)
                .ifPresent(type -> properties.add(property(name, type, null, startsNull(found)))));
        properties.removeIf(
                property -> property.annotation(JsonbTransient.class).isPresent());
        return properties;
    }

    /** Every field, for a mapper whose rules are unknown. */
    List<Property> fields() {
        List<Property> properties = new ArrayList<>();
        members.forEach((name, found) -> found.fields.stream()
                .findFirst()
                .ifPresent(field -> properties.add(property(name, field.getGenericType(), null, false))));
        return properties;
    }

    /** What has a public getter or field, and so is in the class's own JSON even if it cannot be set. */
    Stream<Property> written() {
        return members.entrySet().stream()
                .filter(each -> Stream.concat(each.getValue().getters.stream(), each.getValue().fields.stream())
                        .anyMatch(member ->
                                Modifier.isPublic(member.getModifiers()) && !Modifier.isStatic(member.getModifiers())))
                .map(each -> property(each.getKey(), Object.class, null, false));
    }

    /** Whether a field holds the property's value, and the application has not marked it as not to be sent. */
    boolean hasState(Property property) {
        return property.annotation(JsonbTransient.class).isEmpty()
                && membersOf(property.name()).fields.stream()
                        .anyMatch(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0);
    }

    /** The annotations on a field and its accessors. */
    List<Annotation> annotationsOf(String name) {
        return annotations(membersOf(name).all());
    }

    private void addParameters(Executable creator, List<Property> properties) {
        ConstructorProperties listed = creator.getAnnotation(ConstructorProperties.class);
        Parameter[] parameters = creator.getParameters();
        for (int i = 0; i < parameters.length; i++) {
            JsonbProperty renamed = parameters[i].getAnnotation(JsonbProperty.class);
            String name = parameters[i].getName();
            if (listed != null && i < listed.value().length) {
                name = listed.value()[i];
            } else if (renamed != null && !parameters[i].isNamePresent()) {
                name = renamed.value();
            }
            properties.add(property(name, parameters[i].getParameterizedType(), parameters[i], true));
        }
    }

    private Property property(String name, Type declared, @Nullable Parameter parameter, boolean startsNull) {
        Accessors found = members.getOrDefault(name, new Accessors());
        // In reading, JSON-B heeds no name on a getter, and for a creator's parameter only the parameter's own.
        Stream<AnnotatedElement> naming =
                parameter != null ? Stream.of(parameter) : Stream.concat(found.setters.stream(), found.fields.stream());
        return new Property(
                name,
                Types.resolve(declared, owner),
                annotations(Stream.concat(Stream.ofNullable(parameter), found.all())),
                naming.noneMatch(each -> each.isAnnotationPresent(JsonbProperty.class)),
                parameter == null && found.fields.isEmpty() && found.getters.isEmpty(),
                parameter == null && !found.setters.isEmpty(),
                startsNull);
    }

    private boolean startsNull(Accessors property) {
        if (property.fields.isEmpty()) {
            return false;
        }
        try {
            Constructor<?> constructor = Types.raw(owner).getDeclaredConstructor();
            Field field = property.fields.get(0);
            return constructor.trySetAccessible()
                    && field.trySetAccessible()
                    && field.get(constructor.newInstance()) == null;
        } catch (ReflectiveOperationException cannotBeMadeEmpty) {
            return false;
        }
    }

    private static List<Annotation> annotations(Stream<AnnotatedElement> annotated) {
        return annotated
                .flatMap(each -> Stream.of(each, typeOf(each)))
                .flatMap(each -> Arrays.stream(each.getAnnotations()))
                .toList();
    }

    // JSpecify's Nullable is on the type, not on the member.
    private static AnnotatedElement typeOf(AnnotatedElement member) {
        if (member instanceof Method method) {
            return method.getParameterCount() == 0
                    ? method.getAnnotatedReturnType()
                    : method.getAnnotatedParameterTypes()[0];
        }
        return member instanceof Field field ? field.getAnnotatedType() : ((Parameter) member).getAnnotatedType();
    }

    private void collect(Class<?> type) {

        for (Field field : type.getDeclaredFields()) {
            if (!field.isSynthetic()) {
                membersOf(field.getName()).fields.add(field);
            }
        }
        for (Method method : type.getDeclaredMethods()) {
            if (!method.isBridge() && !Modifier.isStatic(method.getModifiers())) {
                collect(method);
            }
        }
    }

    private void collect(Method method) {
        String name = method.getName();
        if (method.getParameterCount() == 1 && name.startsWith("set")) {
            membersOf(decapitalize(name.substring(3))).setters.add(method);
        } else if (method.getParameterCount() == 0
                && method.getDeclaringClass().isRecord()
                && members.containsKey(name)) {
            membersOf(name).getters.add(method);
        } else if (method.getParameterCount() == 0 && (name.startsWith("get") || name.startsWith("is"))) {
            membersOf(decapitalize(name.substring(name.startsWith("is") ? 2 : 3)))
                    .getters
                    .add(method);
        }
    }

    private Accessors membersOf(String name) {
        return members.computeIfAbsent(name, unused -> new Accessors());
    }

    /** The fields, setters and getters of one property. Those of a subclass come before those of its parents. */
    private static final class Accessors {

        private final List<Field> fields = new ArrayList<>();
        private final List<Method> setters = new ArrayList<>();
        private final List<Method> getters = new ArrayList<>();

        Stream<AnnotatedElement> all() {
            return Stream.of(setters, fields, getters).flatMap(List::stream);
        }

        Optional<Type> settableAs(PropertyVisibilityStrategy visibility) {
            if (!fields.isEmpty() && (fields.get(0).getModifiers() & NOT_SETTABLE) != 0) {
                return Optional.empty();
            }
            if (setters.isEmpty()) {
                return fields.stream().findFirst().filter(visibility::isVisible).map(Field::getGenericType);
            }
            Method setter = setters.get(0);
            if (!visibility.isVisible(setter)) {
                return fields.stream()
                        .findFirst()
                        .filter(field -> !Modifier.isPublic(field.getModifiers()) && visibility.isVisible(field))
                        .map(Field::getGenericType);
            }
            // Which of several overloads JSON-B picks is not defined.
            boolean overloaded =
                    setters.stream().skip(1).anyMatch(other -> other.getDeclaringClass() == setter.getDeclaringClass());
            return Optional.of(overloaded ? Object.class : setter.getGenericParameterTypes()[0]);
        }
    }
}
