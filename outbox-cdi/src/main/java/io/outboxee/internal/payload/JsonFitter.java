package io.outboxee.internal.payload;

import static io.outboxee.internal.payload.ParsedPayload.JSON;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.payload.Mappings.Mapping;
import io.outboxee.internal.payload.Members.Slot;
import jakarta.json.JsonArray;
import jakarta.json.JsonArrayBuilder;
import jakarta.json.JsonNumber;
import jakarta.json.JsonObject;
import jakarta.json.JsonObjectBuilder;
import jakarta.json.JsonString;
import jakarta.json.JsonStructure;
import jakarta.json.JsonValue;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Compares one payload with the Java type that it is to be read as. It rewrites other senders' spellings, and what PHP
 * writes its own way: a date as an object, an empty object or a map as a list, and a list with gaps as an object. It
 * throws {@link Misfit} where JSON-B would guess.
 */
final class JsonFitter {

    private static final Pattern INDEX = Pattern.compile("0|-?[1-9][0-9]*");
    private static final Set<String> ENTRY = Set.of("key", "value");

    /** How closely it looks. */
    enum Mode {
        /** Only rewrites PHP's forms, for a deserializer or another mapper that has failed at them. Refuses nothing. */
        LENIENT,
        /** Before every read. It leaves the parsing of numbers, dates and the like to JSON-B. */
        STRICT,
        /** Also has JSON-B read each scalar alone, to find the one at which it has failed. */
        THOROUGH,
        /** Thorough, to learn whether an unknown member could be a field's value. It looks for no further renames. */
        TRIAL
    }

    final Mode mode;

    final PayloadCodec codec;
    private final Mappings mappings;
    private final ObjectFitter objects;

    /** The event, if there is one, stands in for an absent {@code eventId} or {@code occurredAt}. */
    JsonFitter(PayloadCodec codec, Mode mode, @Nullable EventEnvelope event) {
        this.codec = codec;
        this.mode = mode;
        mappings = codec.mappings();
        objects = new ObjectFitter(this, event);
    }

    JsonValue fitField(JsonValue value, Slot field, PropertyPath path) {
        return fit(value, field.type(), field.ownAdapter(), field, path);
    }

    boolean couldBeReadAs(JsonValue value, Slot field, PropertyPath path) {
        try {
            new JsonFitter(codec, Mode.TRIAL, null).fitField(value, field, path);
            return true;
        } catch (Misfit cannot) {
            return false;
        }
    }

    JsonValue fit(JsonValue value, Type type, @Nullable Slot field, PropertyPath path) {
        return fit(value, type, Optional.empty(), field, path);
    }

    private JsonValue fit(
            JsonValue value, Type declared, Optional<Type> ownAdapter, @Nullable Slot field, PropertyPath path) {
        Mapping mapping = mappings.of(declared);
        if (value.getValueType() == JsonValue.ValueType.NULL) {
            return mapping.raw().isPrimitive() ? misfit(value, declared, path) : value;
        }
        Type type = ownAdapter.orElse(mapping.convertedFrom().orElse(declared));
        if (type == Object.class && mode == Mode.LENIENT) {
            // A deserializer reads anything, but most likely expects the shape of its class.
            type = declared;
        }
        Mapping read = type.equals(declared) ? mapping : mappings.of(type);
        return switch (read.kind()) {
            case ANY, OTHER -> value;
            case OPTIONAL -> fit(value, Types.content(type), field, path);
            case SCALAR -> fitScalar(value, read.raw(), field, path);
            case LIST -> fitList(value, type, field, path);
            case MAP -> fitMap(value, type, field, path);
            case BEAN ->
                fitBean(value.equals(JsonValue.EMPTY_JSON_ARRAY) ? JsonValue.EMPTY_JSON_OBJECT : value, read, path);
        };
    }

    private JsonValue fitBean(JsonValue value, Mapping mapping, PropertyPath path) {
        return value instanceof JsonObject object
                ? objects.fit(object, mapping, path)
                : misfit(value, mapping.raw(), path);
    }

    private JsonValue fitScalar(JsonValue sent, Class<?> type, @Nullable Slot field, PropertyPath path) {
        DateTimeFormatter format = field == null ? codec.dateFormat() : field.dateFormat();
        JsonValue value = sent;
        if (sent instanceof JsonObject object) {
            value = phpDate(object, type, format, path);
        } else if (sent instanceof JsonString text && mode != Mode.LENIENT) {
            value = JSON.createValue(respell(text.getString(), type, format));
        }
        if (value instanceof JsonStructure || !Scalars.fits(value, type)) {
            return misfit(sent, type, path);
        }
        // PHP writes a large float as 1.0e+17.
        if (value instanceof JsonNumber number && !number.isIntegral() && Scalars.isWholeNumber(type)) {
            value = JSON.createValue(Scalars.wholeNumber(number.bigDecimalValue()));
        }
        boolean triesIt = (mode == Mode.THOROUGH || mode == Mode.TRIAL) && (field == null || !field.formatted());
        return triesIt && !codec.readsScalar(value, type) ? misfit(sent, type, path) : value;
    }

    private static String respell(String text, Class<?> type, @Nullable DateTimeFormatter format) {
        if (type == String.class || type == char.class || type == Character.class || type == Path.class) {
            return text;
        }
        return type.isEnum()
                ? Mappings.onlyMatch(text.strip(), Scalars.constantsOf(type).keySet())
                        .orElse(text)
                : Dates.respell(format == null ? text.strip() : text, type, format);
    }

    private static JsonValue phpDate(
            JsonObject object, Class<?> type, @Nullable DateTimeFormatter format, PropertyPath path) {
        try {
            return PhpDate.of(object)
                    .flatMap(time -> Dates.text(time, type, format))
                    .<JsonValue>map(JSON::createValue)
                    .orElse(object);
        } catch (DateTimeException unreadable) {
            throw new Misfit(path, "The PHP date at " + path + " cannot be read", unreadable);
        }
    }

    private JsonValue fitList(JsonValue value, Type type, @Nullable Slot field, PropertyPath path) {
        if (value instanceof JsonObject sparse && sparse.keySet().stream().allMatch(INDEX.asMatchPredicate())) {
            return fitList(fitItems(sparse.values(), item -> item), type, field, path);
        }
        if (!(value instanceof JsonArray array)) {
            boolean base64 = type == byte[].class && value instanceof JsonString;
            return base64 ? value : misfit(value, type, path);
        }
        Type content = Types.content(type);
        // Yasson applies a field's format to the elements of an array, but not to those of a collection.
        Slot formatOf = Types.raw(type).isArray() ? field : null;
        return fitItems(array, item -> fit(item, content, formatOf, path.element()));
    }

    private JsonValue fitMap(JsonValue value, Type type, @Nullable Slot field, PropertyPath path) {
        Type values = Types.content(type);
        if (value instanceof JsonObject object) {
            return fitMembers(
                    fitKeys(object, Types.key(type), path),
                    (name, member) -> fit(member, values, field, path.element()));
        }
        if (!(value instanceof JsonArray array)) {
            return misfit(value, type, path);
        }
        Class<?> keys = Types.raw(Types.key(type));
        boolean indexable = keys == String.class || Scalars.isWholeNumber(keys);
        // JSON-B writes a map whose keys are not scalars as a list of {key, value} objects. PHP may mean the same JSON
        // as a list of ordinary objects, so it counts as entries only if the map could not hold such objects by index.
        if (isEntryList(array) && (!indexable || Kind.of(values) == Kind.SCALAR)) {
            return fitItems(
                    array,
                    entry -> fitMembers(
                            entry.asJsonObject(),
                            (name, member) -> name.equals("key")
                                    ? fit(member, Types.key(type), null, path.element())
                                    : fit(member, values, field, path.element())));
        }
        if (!array.isEmpty() && !indexable && keys != Object.class) {
            return misfit(value, type, path);
        }
        JsonObjectBuilder indexed = JSON.createObjectBuilder();
        for (int i = 0; i < array.size(); i++) {
            indexed.add(Integer.toString(i), array.get(i));
        }
        return fitMap(indexed.build(), type, field, path);
    }

    /** Keys that are enum constants or dates may be spelt in other ways too. */
    private JsonObject fitKeys(JsonObject map, Type type, PropertyPath path) {
        Mapping keys = mappings.of(type);
        if (type == String.class
                || keys.kind() != Kind.SCALAR
                || keys.convertedFrom().isPresent()
                || mode == Mode.LENIENT) {
            return map;
        }
        JsonObjectBuilder respelled = JSON.createObjectBuilder();
        map.forEach((key, value) -> {
            // Yasson writes a null key as this text.
            JsonValue fitted = key.equals("null")
                    ? JsonValue.NULL
                    : fitScalar(JSON.createValue(key), keys.raw(), null, path.element());
            respelled.add(fitted instanceof JsonString text ? text.getString() : key, value);
        });
        JsonObject fitted = respelled.build();
        if (fitted.size() < map.size()) {
            throw new Misfit(path, "Two keys of the map at " + path + " mean the same");
        }
        return fitted;
    }

    private static JsonValue fitItems(Collection<JsonValue> items, UnaryOperator<JsonValue> fit) {
        JsonArrayBuilder fitted = JSON.createArrayBuilder();
        items.forEach(item -> fitted.add(fit.apply(item)));
        return fitted.build();
    }

    static JsonValue fitMembers(JsonObject object, BiFunction<String, JsonValue, JsonValue> fit) {
        JsonObjectBuilder fitted = JSON.createObjectBuilder();
        object.forEach((name, member) -> fitted.add(name, fit.apply(name, member)));
        return fitted.build();
    }

    private JsonValue misfit(JsonValue value, Type type, PropertyPath path) {
        if (mode == Mode.LENIENT) {
            return value;
        }
        throw Misfit.of(value, type, path);
    }

    private static boolean isEntryList(JsonArray array) {
        return !array.isEmpty()
                && array.stream()
                        .allMatch(item -> item instanceof JsonObject entry
                                && entry.containsKey("key")
                                && ENTRY.containsAll(entry.keySet()));
    }
}
