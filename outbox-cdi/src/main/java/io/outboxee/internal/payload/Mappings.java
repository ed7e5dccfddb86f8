package io.outboxee.internal.payload;

import jakarta.json.bind.JsonbConfig;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import jakarta.json.bind.annotation.JsonbTypeDeserializer;
import jakarta.json.bind.annotation.JsonbVisibility;
import jakarta.json.bind.config.PropertyNamingStrategy;
import jakarta.json.bind.config.PropertyVisibilityStrategy;
import jakarta.json.bind.serializer.JsonbDeserializer;
import jakarta.json.bind.serializer.JsonbSerializer;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the application's configuration and annotations say about how a type is written and read. */
final class Mappings {

    // With this setting or this annotation, Yasson is told which class to create for an interface.
    private static final String IMPLEMENTATIONS = "jsonb.user-type-mapping";
    private static final String IMPLEMENTATION_ANNOTATION = "ImplementationClass";

    private static final Pattern WORD_START = Pattern.compile("(?<=\\p{Ll})(?=\\p{Lu})");

    private final JsonbConfig config;
    private final boolean jsonb;
    private final Object naming;
    private final List<Converter> converters = new ArrayList<>();
    private final Map<Type, Mapping> byType = new ConcurrentHashMap<>();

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
            implementations.forEach(
                    (declared, made) -> converters.add(new Converter((Class<?>) declared, (Class<?>) made)));
        }
    }

    static Mappings of(JsonbConfig config) {
        return new Mappings(config, true);
    }

    /** For the application's own mapper, of which only the classes' fields can be seen. */
    static Mappings unknown() {
        return new Mappings(new JsonbConfig(), false);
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
        return Property.isRewrittenBy(inheritedAnnotations(type).toList())
                || Stream.concat(
                                registered(JsonbConfig.ADAPTERS).map(each -> argument(each, JsonbAdapter.class, 0)),
                                registered(JsonbConfig.SERIALIZERS)
                                        .map(each -> argument(each, JsonbSerializer.class, 0)))
                        .map(Types::raw)
                        .anyMatch(target -> target != Object.class && target.isAssignableFrom(type));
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
            if (annotation instanceof JsonbTypeDeserializer) {
                return Optional.of(Object.class);
            }
            if (Property.nameOf(annotation).equals(IMPLEMENTATION_ANNOTATION)) {
                return Optional.of(Property.valueOf(annotation) instanceof Class<?> made ? made : Object.class);
            }
        }
        return Optional.empty();
    }

    /** What the type's adapter reads, if it has one; {@code Object} for a deserializer. */
    Optional<Type> convertedFrom(Type type) {
        return convertedFrom(inheritedAnnotations(Types.raw(type)).toList())
                .or(() -> converters.stream()
                        .filter(converter -> converter.covers(type))
                        .map(Converter::from)
                        .findFirst());
    }

    /** The one name that differs from the text at most in letter case and separators, unless there are several. */
    static Optional<String> onlyMatch(String text, Collection<String> names) {
        if (names.contains(text)) {
            return Optional.of(text);
        }
        String wanted = bare(text);
        List<String> matches =
                names.stream().filter(name -> bare(name).equals(wanted)).toList();
        return matches.size() == 1 ? Optional.of(matches.get(0)) : Optional.empty();
    }

    /** The format of a date that has these annotations on it or around it; null for JSON-B's default. */
    @Nullable
    DateTimeFormatter dateFormat(List<Annotation> around) {
        Optional<JsonbDateFormat> annotation = around.stream()
                .filter(JsonbDateFormat.class::isInstance)
                .map(JsonbDateFormat.class::cast)
                .findFirst();
        Locale locale = annotation
                .map(JsonbDateFormat::locale)
                .filter(tag -> !tag.equals(JsonbDateFormat.DEFAULT_LOCALE))
                .map(Locale::forLanguageTag)
                .orElseGet(() -> (Locale) config.getProperty(JsonbConfig.LOCALE).orElseGet(Locale::getDefault));
        String pattern = annotation
                .map(JsonbDateFormat::value)
                .filter(own -> !own.equals(JsonbDateFormat.DEFAULT_FORMAT))
                .orElseGet(() ->
                        (String) config.getProperty(JsonbConfig.DATE_FORMAT).orElse(JsonbDateFormat.DEFAULT_FORMAT));
        return Dates.format(pattern, locale);
    }

    /** Without letter case and separators, which is all that JSON-B's naming strategies change. */
    static String bare(String name) {
        return name.replace("_", "").replace("-", "").replace(" ", "").toLowerCase(Locale.ROOT);
    }

    private Mapping describe(Type type) {
        Class<?> raw = Types.raw(type);
        Kind kind = Kind.of(raw);
        return new Mapping(
                raw,
                kind,
                convertedFrom(type),
                isWrittenByApplication(raw),
                kind == Kind.BEAN ? new Members(type, this) : null);
    }

    /** A property's name in JSON. JSON-B names its own strategies, but offers no way to apply them. */
    String translate(String name) {
        if (naming instanceof PropertyNamingStrategy strategy) {
            return strategy.translateName(name);
        }
        String capitalized = name.isEmpty() ? name : Character.toUpperCase(name.charAt(0)) + name.substring(1);
        return switch (naming.toString()) {
            case PropertyNamingStrategy.LOWER_CASE_WITH_DASHES ->
                WORD_START.matcher(name).replaceAll("-").toLowerCase(Locale.ROOT);
            case PropertyNamingStrategy.LOWER_CASE_WITH_UNDERSCORES ->
                WORD_START.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT);
            case PropertyNamingStrategy.UPPER_CAMEL_CASE -> capitalized;
            case PropertyNamingStrategy.UPPER_CAMEL_CASE_WITH_SPACES ->
                WORD_START.matcher(capitalized).replaceAll(" ");
            default -> name;
        };
    }

    /** Whether JSON-B may use a field or a method of this class. */
    boolean isVisible(Class<?> owner, Member member) {
        Object strategy = annotationsAround(owner)
                .flatMap(
                        each -> each instanceof JsonbVisibility named ? Stream.ofNullable(make(named)) : Stream.empty())
                .findFirst()
                .or(() -> config.getProperty(JsonbConfig.PROPERTY_VISIBILITY_STRATEGY))
                .orElse(null);
        if (strategy instanceof PropertyVisibilityStrategy visibility) {
            return member instanceof Field field ? visibility.isVisible(field) : visibility.isVisible((Method) member);
        }
        return Modifier.isPublic(member.getModifiers());
    }

    private static @Nullable Object make(JsonbVisibility named) {
        try {
            var constructor = named.value().getDeclaredConstructor();
            constructor.trySetAccessible();
            return constructor.newInstance();
        } catch (ReflectiveOperationException unusable) {
            // JSON-B fails at it too, and says why.
            return null;
        }
    }

    private static Stream<Annotation> inheritedAnnotations(Class<?> type) {
        return Types.withSupertypes(type).flatMap(each -> Arrays.stream(each.getDeclaredAnnotations()));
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
     * How one type is written and read.
     *
     * @param convertedFrom what its adapter reads, if it has one; {@code Object} for a deserializer
     * @param ofBean null for any other kind
     */
    record Mapping(
            Class<?> raw,
            Kind kind,
            Optional<Type> convertedFrom,
            boolean isWrittenByApplication,
            @Nullable Members ofBean) {
        Members members() {
            return Objects.requireNonNull(ofBean);
        }
    }

    private record Converter(Type target, Type from) {

        boolean covers(Type type) {
            return target.equals(type)
                    || (target instanceof Class<?> plain
                            && plain != Object.class
                            && plain.isAssignableFrom(Types.raw(type)));
        }
    }
}
