package io.outboxee.internal.payload;

import io.outboxee.internal.payload.Mappings.Mapping;
import jakarta.json.JsonArray;
import jakarta.json.JsonArrayBuilder;
import jakarta.json.JsonException;
import jakarta.json.JsonNumber;
import jakarta.json.JsonObject;
import jakarta.json.JsonObjectBuilder;
import jakarta.json.JsonReader;
import jakarta.json.JsonReaderFactory;
import jakarta.json.JsonString;
import jakarta.json.JsonStructure;
import jakarta.json.JsonValue;
import jakarta.json.bind.JsonbException;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import jakarta.json.spi.JsonProvider;
import java.io.StringReader;
import java.lang.reflect.Type;
import java.time.DateTimeException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Compares JSON with the Java type that it is to be read as. It rewrites what PHP writes its own way: a date as an
 * object, an empty object or a map as a list, and a list with gaps as an object. It refuses what does not fit, where
 * JSON-B would guess. Whatever needs no change is handed back as the same instance.
 */
final class JsonFitter {

    private static final Pattern INDEX = Pattern.compile("0|-?[1-9][0-9]*");
    private static final Set<String> ENTRY = Set.of("key", "value");

    private final JsonProvider json = JsonProvider.provider();
    private final JsonReaderFactory readers =
            json.createReaderFactory(Map.of("org.eclipse.parsson.maxBigDecimalLength", Scalars.MAX_DIGITS));
    private final Mappings mappings;
    private final boolean strict;

    private JsonFitter(Mappings mappings, boolean strict) {
        this.mappings = mappings;
        this.strict = strict;
    }

    /** Throws {@link JsonbException} if a value does not fit, and does not look into a type that has an adapter. */
    static JsonFitter strict(Mappings mappings) {
        return new JsonFitter(mappings, true);
    }

    /** Leaves a value that does not fit as it is, and rewrites PHP's forms even where an adapter or another mapper reads them. */
    static JsonFitter lenient(Mappings mappings) {
        return new JsonFitter(mappings, false);
    }

    String fit(String payload, Type type) {
        JsonValue value = parse(payload);
        JsonValue fitted = fit(value, type, PropertyPath.ROOT);
        return isSame(fitted, value) ? payload : fitted.toString();
    }

    JsonValue parse(String payload) {
        try (JsonReader reader = readers.createReader(new StringReader(payload))) {
            return reader.readValue();
        } catch (JsonException invalid) {
            throw new JsonbException("The payload is not valid JSON", invalid);
        }
    }

    private JsonValue fit(JsonValue value, Type type, PropertyPath path) {
        return fit(value, type, Optional.empty(), path);
    }

    private JsonValue fit(JsonValue value, Type type, Optional<Type> ownAdapter, PropertyPath path) {
        if (value.getValueType() == JsonValue.ValueType.NULL) {
            return value;
        }
        Mapping mapping = mappings.of(type);
        Optional<Type> from = ownAdapter.or(mapping::convertedFrom);
        if (from.isPresent() && strict) {
            boolean number = value instanceof JsonNumber && Kind.of(from.get()) == Kind.SCALAR;
            return number ? fitScalar(value, Types.raw(from.get()), path) : value;
        }
        Type read = from.filter(source -> source != Object.class && mapping.kind() != Kind.SCALAR)
                .orElse(type);
        return switch (mappings.of(read).kind()) {
            case ANY, OTHER -> value;
            case OPTIONAL -> fit(value, Types.content(read), path);
            case SCALAR -> fitScalar(value, Types.raw(read), path);
            case LIST -> fitList(value, read, path);
            case MAP -> fitMap(value, read, path);
            case BEAN -> fitBean(value, read, path);
        };
    }

    private JsonValue fitScalar(JsonValue value, Class<?> type, PropertyPath path) {
        if (value instanceof JsonObject object) {
            try {
                return PhpDate.asText(object, type)
                        .<JsonValue>map(json::createValue)
                        .orElseGet(() -> misfit(value, type, path));
            } catch (DateTimeException unreadable) {
                throw new JsonbException(
                        "The PHP date at " + path + " cannot be read: " + unreadable.getMessage(), unreadable);
            }
        }
        if (value instanceof JsonStructure || !Scalars.fits(value, type)) {
            return misfit(value, type, path);
        }
        // PHP writes a large float as 1.0e+17.
        if (value instanceof JsonNumber number && !number.isIntegral() && Scalars.isWholeNumber(type)) {
            return number.bigDecimalValue().signum() == 0
                    ? json.createValue(0)
                    : json.createValue(number.bigDecimalValue().toBigInteger());
        }
        return value;
    }

    private JsonValue fitList(JsonValue value, Type type, PropertyPath path) {
        if (value instanceof JsonObject sparse && sparse.keySet().stream().allMatch(INDEX.asMatchPredicate())) {
            JsonArrayBuilder items = json.createArrayBuilder();
            sparse.values().forEach(items::add);
            return fitList(items.build(), type, path);
        }
        if (!(value instanceof JsonArray array)) {
            boolean base64 = type == byte[].class && value instanceof JsonString;
            return base64 ? value : misfit(value, type, path);
        }
        return fitItems(array, item -> fit(item, Types.content(type), path.element()));
    }

    private JsonValue fitMap(JsonValue value, Type type, PropertyPath path) {
        Type values = Types.content(type);
        if (value instanceof JsonObject object) {
            return fitMembers(object, (name, member) -> fit(member, values, path.element()));
        }
        if (!(value instanceof JsonArray array)) {
            return misfit(value, type, path);
        }
        Class<?> keys = Types.raw(Types.key(type));
        boolean indexable = keys == String.class || Scalars.isWholeNumber(keys);
        // JSON-B writes a map whose keys are not scalars as a list of {key, value} objects. PHP may mean the same JSON
        // as
        // a list of ordinary objects, so it counts as entries only if the map could not hold such objects by index.
        if (isEntryList(array) && (!indexable || Kind.of(values) == Kind.SCALAR)) {
            return fitItems(
                    array,
                    entry -> fitMembers(
                            entry.asJsonObject(),
                            (name, member) ->
                                    fit(member, name.equals("key") ? Types.key(type) : values, path.element())));
        }
        if (!array.isEmpty() && !indexable && keys != Object.class) {
            return misfit(value, type, path);
        }
        JsonObjectBuilder indexed = json.createObjectBuilder();
        for (int i = 0; i < array.size(); i++) {
            indexed.add(Integer.toString(i), array.get(i));
        }
        return fitMap(indexed.build(), type, path);
    }

    private JsonValue fitBean(JsonValue value, Type type, PropertyPath path) {
        if (!(value instanceof JsonObject object)) {
            boolean empty = value instanceof JsonArray array && array.isEmpty();
            return empty ? JsonValue.EMPTY_JSON_OBJECT : misfit(value, type, path);
        }
        Class<?> raw = Types.raw(type);
        JsonbTypeInfo subtypes = raw.getAnnotation(JsonbTypeInfo.class);
        if (subtypes != null) {
            for (JsonbSubtype subtype : subtypes.value()) {
                if (subtype.type() != raw && subtype.alias().equals(object.getString(subtypes.key(), null))) {
                    return fit(value, subtype.type(), path);
                }
            }
        }
        Mapping mapping = mappings.of(type);
        return fitMembers(
                object,
                (name, member) -> mappings.property(mapping, name)
                        .map(property -> fit(
                                member,
                                property.type(),
                                Mappings.convertedFrom(property.annotations()),
                                path.property(name)))
                        .orElse(member));
    }

    private JsonValue fitItems(JsonArray array, UnaryOperator<JsonValue> fit) {
        JsonArrayBuilder changed = null;
        for (int i = 0; i < array.size(); i++) {
            JsonValue fitted = fit.apply(array.get(i));
            if (!isSame(fitted, array.get(i))) {
                changed = (changed == null ? json.createArrayBuilder(array) : changed).set(i, fitted);
            }
        }
        return changed == null ? array : changed.build();
    }

    private JsonValue fitMembers(JsonObject object, BiFunction<String, JsonValue, JsonValue> fit) {
        JsonObjectBuilder changed = null;
        for (Map.Entry<String, JsonValue> member : object.entrySet()) {
            JsonValue fitted = fit.apply(member.getKey(), member.getValue());
            if (!isSame(fitted, member.getValue())) {
                changed = (changed == null ? json.createObjectBuilder(object) : changed).add(member.getKey(), fitted);
            }
        }
        return changed == null ? object : changed.build();
    }

    private JsonValue misfit(JsonValue value, Type type, PropertyPath path) {
        if (!strict) {
            return value;
        }
        boolean flag = value.equals(JsonValue.TRUE) || value.equals(JsonValue.FALSE);
        throw new JsonbException(
                "The " + (flag ? "boolean" : value.getValueType().name().toLowerCase(Locale.ROOT)) + " at " + path
                        + " does not fit " + type.getTypeName());
    }

    private static boolean isEntryList(JsonArray array) {
        return !array.isEmpty()
                && array.stream()
                        .allMatch(item -> item instanceof JsonObject entry
                                && entry.containsKey("key")
                                && ENTRY.containsAll(entry.keySet()));
    }

    @SuppressWarnings("ReferenceEquality") // Comparing the content at each level would take quadratic time.
    private static boolean isSame(JsonValue fitted, JsonValue original) {
        return fitted == original;
    }
}
