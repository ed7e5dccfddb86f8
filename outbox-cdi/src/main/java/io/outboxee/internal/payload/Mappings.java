package io.outboxee.internal.payload;

import jakarta.json.bind.JsonbConfig;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import jakarta.json.bind.annotation.JsonbTypeDeserializer;
import jakarta.json.bind.annotation.JsonbVisibility;
import jakarta.json.bind.config.PropertyNamingStrategy;
import jakarta.json.bind.config.PropertyVisibilityStrategy;
import jakarta.json.bind.serializer.JsonbDeserializer;
import jakarta.json.bind.serializer.JsonbSerializer;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** What the application's configuration and annotations say about how a type is written and read. */
final class Mappings {

    // With this setting or this annotation, Yasson is told which class to create for an interface.
    private static final String IMPLEMENTATIONS = "jsonb.user-type-mapping";
    private static final String IMPLEMENTATION_ANNOTATION = "ImplementationClass";

    // By name, as Jackson need not be there.
    private static final Set<String> WRITING_ANNOTATIONS =
            Set.of("JsonbTypeAdapter", "JsonbTypeSerializer", "JsonSerialize", "JsonUnwrapped", "JsonAnyGetter");

    private final JsonbConfig config;
    private final boolean jsonb;
    private final Object naming;
    private final List<Converter> converters = new ArrayList<>();
    private final Map<Type, Mapping> byType = new ConcurrentHashMap<>();
    private final Map<Class<?>, Boolean> writtenByApplication = new ConcurrentHashMap<>();

    private Mappings(JsonbConfig config, boolean jsonb) {
        this.config = config;
        this.jsonb = jsonb;
        naming = config.getProperty(JsonbConfig.PROPERTY_NAMING_STRATEGY).orElse(PropertyNamingStrategy.IDENTITY);
        registered(JsonbConfig.DESERIALIZERS)
                .forEach(each ->
                        converters.add(new Converter(argument(each, JsonbDeserializer.class, 0), Object.class)));
        registered(JsonbConfig.ADAPTERS)
                .forEach(each -> converters.add(
                        new Converter(argument(each, JsonbAdapter.class, 0), argument(each, JsonbAdapter.class, 1))));
        if (config.getProperty(IMPLEMENTATIONS).orElse(null) instanceof Map<?, ?> implementations) {
            implementations.keySet().forEach(each -> converters.add(new Converter((Class<?>) each, Object.class)));
        }
    }

    static Mappings of(JsonbConfig config) {
        return new Mappings(config, true);
    }

    /** For the application's own mapper, of which only the classes' fields can be seen. */
    static Mappings unknown() {
        return new Mappings(
                new JsonbConfig().withPropertyNamingStrategy(PropertyNamingStrategy.CASE_INSENSITIVE), false);
    }

    boolean isJsonb() {
        return jsonb;
    }

    /** Whether a customizer has set one of these properties of {@link JsonbConfig}. */
    boolean sets(String... properties) {
        return Stream.of(properties).anyMatch(name -> config.getProperty(name).isPresent());
    }

    /** Whether an adapter or a serializer writes the class, so that its JSON need not resemble its fields. */
    boolean isWrittenByApplication(Class<?> type) {
        return writtenByApplication.computeIfAbsent(
                type,
                unused -> changesHowItIsWritten(inheritedAnnotations(type).toList())
                        || Stream.concat(
                                        registered(JsonbConfig.ADAPTERS)
                                                .map(each -> argument(each, JsonbAdapter.class, 0)),
                                        registered(JsonbConfig.SERIALIZERS)
                                                .map(each -> argument(each, JsonbSerializer.class, 0)))
                                .map(Types::raw)
                                .anyMatch(target -> target != Object.class && target.isAssignableFrom(type)));
    }

    static boolean changesHowItIsWritten(List<Annotation> annotations) {
        return annotations.stream()
                .anyMatch(each ->
                        WRITING_ANNOTATIONS.contains(each.annotationType().getSimpleName()));
    }

    /** Those of the class, its supertypes and its package. */
    static Stream<Annotation> annotationsAround(Class<?> type) {
        return Stream.concat(
                inheritedAnnotations(type), Arrays.stream(type.getPackage().getAnnotations()));
    }

    Mapping of(Type type) {
        Mapping known = byType.get(type);
        return known != null ? known : byType.computeIfAbsent(type, this::describe);
    }

    /** The type that a property's or class's own adapter reads; {@code Object} for a deserializer. */
    static Optional<Type> convertedFrom(List<Annotation> annotations) {
        for (Annotation annotation : annotations) {
            if (annotation instanceof JsonbTypeAdapter adapter) {
                return Optional.of(argument(adapter.value(), JsonbAdapter.class, 1));
            }
            if (annotation instanceof JsonbTypeDeserializer
                    || annotation.annotationType().getSimpleName().equals(IMPLEMENTATION_ANNOTATION)) {
                return Optional.of(Object.class);
            }
        }
        return Optional.empty();
    }

    /** The property that JSON-B fills from this member of an object. */
    Optional<Property> property(Mapping owner, String member) {
        Property exact = owner.properties().get(member);
        return Optional.ofNullable(
                exact == null && namesLoosely() ? owner.properties().get(bare(member)) : exact);
    }

    /** Without letter case and separators, which is all that JSON-B's naming strategies change. */
    static String bare(String name) {
        return name.replace("_", "").replace("-", "").replace(" ", "").toLowerCase(Locale.ROOT);
    }

    private Mapping describe(Type type) {
        Class<?> raw = Types.raw(type);
        Kind kind = Kind.of(raw);
        Optional<Type> convertedFrom = convertedFrom(inheritedAnnotations(raw).toList())
                .or(() -> converters.stream()
                        .filter(converter -> converter.covers(type))
                        .map(Converter::from)
                        .findFirst());
        Map<String, Property> properties = new LinkedHashMap<>();
        if (kind == Kind.BEAN) {
            BeanProperties bean = new BeanProperties(type);
            for (Property property : jsonb ? bean.settable(visibility(raw)) : bean.fields()) {
                properties.putIfAbsent(property.explicitName().orElseGet(() -> translate(property.name())), property);
            }
        }
        return new Mapping(kind, convertedFrom, properties);
    }

    /** A property's name in JSON, which under one of JSON-B's own naming strategies is made {@link #bare}. */
    String translate(String name) {
        if (naming instanceof PropertyNamingStrategy strategy) {
            return strategy.translateName(name);
        }
        return namesLoosely() ? bare(name) : name;
    }

    private boolean namesLoosely() {
        return naming instanceof String strategy && !strategy.equals(PropertyNamingStrategy.IDENTITY);
    }

    private PropertyVisibilityStrategy visibility(Class<?> type) {
        return annotationsAround(type)
                .flatMap(each -> each instanceof JsonbVisibility named ? Stream.of(make(named)) : Stream.empty())
                .findFirst()
                .or(() -> config.getProperty(JsonbConfig.PROPERTY_VISIBILITY_STRATEGY)
                        .filter(PropertyVisibilityStrategy.class::isInstance)
                        .map(PropertyVisibilityStrategy.class::cast))
                .orElseGet(PublicMembers::new);
    }

    private static PropertyVisibilityStrategy make(JsonbVisibility named) {
        try {
            var constructor = named.value().getDeclaredConstructor();
            constructor.trySetAccessible();
            return constructor.newInstance();
        } catch (ReflectiveOperationException unusable) {
            // JSON-B fails at it too, and says why.
            return new PublicMembers();
        }
    }

    private static Stream<Annotation> inheritedAnnotations(Class<?> type) {
        Stream<Class<?>> parents =
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()));
        return Stream.concat(
                Arrays.stream(type.getDeclaredAnnotations()), parents.flatMap(Mappings::inheritedAnnotations));
    }

    private Stream<Class<?>> registered(String property) {
        return config.getProperty(property).stream()
                .flatMap(all -> Arrays.stream((Object[]) all))
                .map(Object::getClass);
    }

    private static Type argument(Class<?> implementation, Class<?> generic, int position) {
        return Types.resolve(generic.getTypeParameters()[position], implementation);
    }

    /**
     * How one type is read.
     *
     * @param convertedFrom what its adapter reads, if it has one; {@code Object} for a deserializer
     * @param properties by their names in JSON
     */
    record Mapping(Kind kind, Optional<Type> convertedFrom, Map<String, Property> properties) {}

    private record Converter(Type target, Type from) {

        boolean covers(Type type) {
            return target.equals(type)
                    || (target instanceof Class<?> plain
                            && plain != Object.class
                            && plain.isAssignableFrom(Types.raw(type)));
        }
    }

    private static final class PublicMembers implements PropertyVisibilityStrategy {

        @Override
        public boolean isVisible(Field field) {
            return Modifier.isPublic(field.getModifiers());
        }

        @Override
        public boolean isVisible(Method method) {
            return Modifier.isPublic(method.getModifiers());
        }
    }
}
