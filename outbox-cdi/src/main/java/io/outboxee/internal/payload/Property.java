package io.outboxee.internal.payload;

import static java.beans.Introspector.decapitalize;

import io.outboxee.DataSubject;
import io.outboxee.Personal;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One property of an event class, as reflection shows it. Reading, the payload check and erasure all start from this. It
 * knows no mapper's configuration, so it is found once for each class.
 *
 * @param name as Java has it
 * @param state the field that holds its value, unless there is none or the application has marked it as not to be sent
 * @param members its setters, fields and getters, in that order. Those of a subclass come before those of its parents.
 * @param annotations of those members, and of their types
 */
record Property(String name, @Nullable Field state, List<Member> members, List<Annotation> annotations) {

    // By name, as Jackson need not be there.
    private static final Set<String> LEFT_OUT = Set.of("JsonbTransient", "JsonIgnore");
    private static final Set<String> RENAMING = Set.of("JsonbProperty", "JsonProperty");
    private static final Set<String> REWRITING =
            Set.of("JsonbTypeAdapter", "JsonbTypeSerializer", "JsonSerialize", "JsonUnwrapped", "JsonAnyGetter");

    // A ClassValue would let a class of the server's keep this application in memory after it is undeployed.
    private static final Map<Class<?>, List<Property>> BY_CLASS = new ConcurrentHashMap<>();

    /** A name comes twice if a field hides one of a superclass. */
    static List<Property> allOf(Class<?> type) {
        return BY_CLASS.computeIfAbsent(type, Property::find);
    }

    /** Those that make up an object's state. */
    static List<Property> stateOf(Class<?> type) {
        return allOf(type).stream().filter(each -> each.state != null).toList();
    }

    /** Those that erasure looks at: the state, and the marked getters that have no field. */
    static List<Property> erasableOf(Class<?> type) {
        return allOf(type).stream()
                .filter(each -> each.state != null || each.isPersonal() || each.isSubject())
                .toList();
    }

    /** What a container holds, or null for any other value. A map's keys come with its values. */
    static @Nullable Stream<?> contentOf(Object value) {
        if (value instanceof Optional<?> optional) {
            return optional.stream();
        }
        if (value instanceof Map<?, ?> map) {
            return Stream.concat(map.keySet().stream(), map.values().stream());
        }
        if (value instanceof Collection<?> items) {
            return items.stream();
        }
        return value instanceof Object[] items ? Arrays.stream(items) : null;
    }

    /** The value and all that it holds, other than containers. The predicate chooses the properties that are followed. */
    static List<Object> valuesIn(@Nullable Object root, BiPredicate<Object, Property> follows) {
        List<Object> found = new ArrayList<>(Stream.ofNullable(root).toList());
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (int i = 0; i < found.size(); i++) {
            Object value = found.get(i);
            Stream<?> content = Kind.of(value.getClass()) == Kind.BEAN
                    ? stateOf(value.getClass()).stream()
                            .filter(each -> follows.test(value, each))
                            .map(each -> each.valueIn(value))
                    : contentOf(value);
            if (content != null && seen.add(value)) {
                content.filter(Objects::nonNull).forEach(found::add);
            }
        }
        found.removeIf(value -> contentOf(value) != null);
        return found;
    }

    /** Whether one of these has the application write a value, so that its JSON need not resemble its fields. */
    static boolean isRewrittenBy(List<Annotation> annotations) {
        return annotations.stream().map(Property::nameOf).anyMatch(REWRITING::contains);
    }

    static String nameOf(Annotation annotation) {
        return annotation.annotationType().getSimpleName();
    }

    /** The value of an annotation that is known only by its name; empty text if it has none. */
    static Object valueOf(Annotation annotation) {
        try {
            return annotation.annotationType().getMethod("value").invoke(annotation);
        } catch (ReflectiveOperationException anotherLibrarysAnnotation) {
            return "";
        }
    }

    Stream<Field> fields() {
        return members.stream().filter(Field.class::isInstance).map(Field.class::cast);
    }

    Stream<Method> setters() {
        return members.stream().filter(Property::isSetter).map(Method.class::cast);
    }

    /** Whether it has a public getter or field, and so is in the class's own JSON even if it cannot be set. */
    boolean isPublic() {
        return members.stream()
                .anyMatch(each -> !isSetter(each)
                        && Modifier.isPublic(each.getModifiers())
                        && !Modifier.isStatic(each.getModifiers()));
    }

    /** The type of its state, or else of its last accessor, with the owner's type arguments filled in. */
    Type typeIn(Type owner) {
        Member last = state != null ? state : members.get(members.size() - 1);
        return Types.resolve(
                last instanceof Field field ? field.getGenericType() : ((Method) last).getGenericReturnType(), owner);
    }

    @Nullable
    Object valueIn(Object owner) {
        try {
            return state == null ? null : state.get(owner);
        } catch (IllegalAccessException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** The name that annotations give it in JSON. The getter's, which comes last, is the one that is written. */
    Optional<String> explicitName() {
        return annotations.stream()
                .filter(each -> RENAMING.contains(nameOf(each)))
                .map(each -> valueOf(each).toString())
                .filter(name -> !name.isEmpty())
                .reduce((earlier, later) -> later);
    }

    boolean isSubject() {
        return annotations.stream().anyMatch(DataSubject.class::isInstance);
    }

    boolean isPersonal() {
        return annotations.stream().anyMatch(Personal.class::isInstance);
    }

    private static List<Property> find(Class<?> type) {
        List<Class<?>> own = Types.withSupertypes(type)
                .filter(each -> !Kind.isJdk(each))
                .distinct()
                .toList();
        Map<String, List<Member>> byName = new LinkedHashMap<>();
        own.stream()
                .flatMap(each -> Arrays.stream(each.getDeclaredFields()))
                .filter(field -> !field.isSynthetic())
                .forEach(field -> byName.computeIfAbsent(field.getName(), unused -> new ArrayList<>())
                        .add(field));
        List<String> fieldNames = List.copyOf(byName.keySet());
        own.stream()
                .flatMap(each -> Arrays.stream(each.getDeclaredMethods()))
                .filter(method -> !method.isBridge() && !Modifier.isStatic(method.getModifiers()))
                .forEach(method -> propertiesOf(method, fieldNames)
                        .forEach(name -> byName.computeIfAbsent(name, unused -> new ArrayList<>())
                                .add(method)));
        return byName.entrySet().stream()
                .flatMap(each -> of(each.getKey(), each.getValue()))
                .toList();
    }

    /** The names of the properties that a method belongs to. A mark for erasure also counts on an accessor of another style. */
    private static Stream<String> propertiesOf(Method method, List<String> fields) {
        String name = method.getName();
        String rest = decapitalize(name.replaceFirst("^(get|is|set)", ""));
        Set<String> names = new LinkedHashSet<>();
        if (method.getParameterCount() == 0 && method.getDeclaringClass().isRecord() && fields.contains(name)) {
            return Stream.of(name);
        }
        if (method.getParameterCount() == (name.startsWith("set") ? 1 : 0) && name.matches("(get|is|set).+")) {
            names.add(rest);
        }
        if (method.isAnnotationPresent(Personal.class) || method.isAnnotationPresent(DataSubject.class)) {
            String marked = name.matches("(get|is|set)\\p{Lu}.*") ? rest : name;
            names.add(fields.stream()
                    .filter(each -> each.equalsIgnoreCase(marked) || each.equals(name))
                    .findFirst()
                    .orElse(marked));
        }
        return names.stream();
    }

    private static Stream<Property> of(String name, List<Member> found) {
        List<Member> members = found.stream()
                .sorted(Comparator.comparing(each -> !isSetter(each)))
                .toList();
        List<Annotation> annotations = members.stream()
                .flatMap(each -> annotationsOn((AnnotatedElement) each))
                .toList();
        Property stateless = new Property(name, null, members, annotations);
        List<Property> withState = stateless
                .fields()
                .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                        && annotations.stream().map(Property::nameOf).noneMatch(LEFT_OUT::contains)
                        && field.trySetAccessible())
                .map(field -> new Property(name, field, members, annotations))
                .toList();
        return withState.isEmpty() ? Stream.of(stateless) : withState.stream();
    }

    /** Those of a field, an accessor or a parameter, and of its type, where JSpecify's Nullable is. */
    static Stream<Annotation> annotationsOn(AnnotatedElement member) {
        AnnotatedElement type;
        if (member instanceof Method method) {
            type = method.getParameterCount() == 0
                    ? method.getAnnotatedReturnType()
                    : method.getAnnotatedParameterTypes()[0];
        } else {
            type = member instanceof Field field ? field.getAnnotatedType() : ((Parameter) member).getAnnotatedType();
        }
        return Stream.of(member, type).flatMap(each -> Arrays.stream(each.getAnnotations()));
    }

    private static boolean isSetter(Member member) {
        return member instanceof Method method
                && method.getParameterCount() == 1
                && method.getName().startsWith("set");
    }
}
