package io.outboxee.internal.payload;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.payload.JsonFitter.Mode;
import io.outboxee.spi.JsonbCustomizer;
import io.outboxee.spi.PayloadMapper;
import jakarta.json.JsonObject;
import jakarta.json.JsonStructure;
import jakarta.json.JsonValue;
import jakarta.json.bind.JsonbConfig;
import jakarta.json.bind.JsonbException;
import java.lang.reflect.Type;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns payloads into JSON text and back, through JSON-B or the application's own mapper. */
public final class PayloadCodec {

    private final PayloadMapper mapper;
    private final Mappings mappings;
    private final PlainRecords plainRecords;
    private final @Nullable DateTimeFormatter dateFormat;

    public PayloadCodec(List<JsonbCustomizer> customizers) {
        this(customized(customizers));
    }

    public PayloadCodec(PayloadMapper mapper) {
        this(mapper, Mappings.unknown());
    }

    private PayloadCodec(JsonbConfig config) {
        this(new JsonbMapper(config), Mappings.of(config));
    }

    private PayloadCodec(PayloadMapper mapper, Mappings mappings) {
        this.mapper = mapper;
        this.mappings = mappings;
        plainRecords = new PlainRecords(mappings);
        dateFormat = mappings.dateFormat(List.of());
    }

    /** The codec of an application that has no customizers. */
    public static PayloadCodec standard() {
        return Standard.CODEC;
    }

    /**
     * Throws {@link IllegalArgumentException} if the mapper fails, or if the result is a scalar, which LaraFly would
     * read as empty.
     */
    public String write(Object payload) {
        String json;
        try {
            json = mapper.write(payload);
        } catch (Exception | StackOverflowError cause) {
            throw new IllegalArgumentException(
                    mapperName() + " cannot write " + payload.getClass().getName() + ": " + cause, cause);
        }
        if (json == null || !isStructure(json)) {
            throw new IllegalArgumentException("the payload must be written as a JSON object or array, but a "
                    + payload.getClass().getName() + " is a scalar; wrap it in a record or a Map");
        }
        return json;
    }

    public <T> T read(String json, Class<T> type) {
        @SuppressWarnings("unchecked") // JSON-B's own signature is no safer.
        T value = (T) read(json, (Type) type);
        return value;
    }

    /** Reads what any sender wrote, with no upcast. Throws {@link JsonbException} if it does not fit the type. */
    public Object read(String json, Type type) {
        ParsedPayload payload = new ParsedPayload(json, null);
        return type == ParsedPayload.class ? payload : read(payload, type, null);
    }

    /** Throws {@link Misfit}. The event, if there is one, stands in for an absent id or time. */
    Object read(ParsedPayload payload, Type type, @Nullable EventEnvelope event) {
        if (!mappings.isJsonb()
                && isStructure(payload.text())
                && !payload.text().equals("[]")) {
            return mapOrRewrite(payload, type);
        }
        JsonValue sent = payload.tree();
        if (!(sent instanceof JsonStructure)) {
            throw Misfit.of(sent, type, PropertyPath.ROOT);
        }
        Object plain = plainRecords.read(sent, type);
        if (plain != null) {
            return plain;
        }
        // PHP writes an empty object as []. That is rewritten at once, since a mapper may read it as null and not fail.
        JsonValue json = sent.equals(JsonValue.EMPTY_JSON_ARRAY) ? fit(Mode.LENIENT, sent, type, null) : sent;
        if (!mappings.isJsonb()) {
            return map(json.toString(), type);
        }
        JsonValue fitted = fit(Mode.STRICT, json, type, event);
        if (JsonValue.class.isAssignableFrom(Types.raw(type)) && Types.raw(type).isInstance(fitted)) {
            return fitted;
        }
        boolean isAsSent = fitted.equals(sent);
        Object respelled = isAsSent ? null : plainRecords.read(fitted, type);
        try {
            // The sender's own text is better where it will do, as parsing has made 0.0 of -0.0, and 1E+2 of 1e2.
            return respelled != null
                    ? respelled
                    : mapOrRewrite(isAsSent ? payload : new ParsedPayload(null, fitted), type);
        } catch (Misfit somewhere) {
            // This throws if it finds the value at fault, with a better message than JSON-B's.
            fit(Mode.THOROUGH, json, type, event);
            throw somewhere;
        }
    }

    /** Whether JSON-B can read this value by itself. */
    boolean readsScalar(JsonValue value, Class<?> type) {
        try {
            map("[" + value + "]", Types.boxed(type).arrayType());
            return true;
        } catch (Misfit cannot) {
            return false;
        }
    }

    /** The JSON of the object that is read from this JSON. Empty if either step fails. */
    Optional<JsonObject> readAndWrite(JsonObject json, Type type) {
        try {
            JsonValue written = ParsedPayload.parse(write(map(json.toString(), type)));
            return written instanceof JsonObject object ? Optional.of(object) : Optional.empty();
        } catch (Misfit | IllegalArgumentException failure) {
            return Optional.empty();
        }
    }

    boolean isPlain(Class<?> type) {
        return plainRecords.isPlain(type);
    }

    /** The format that a customizer has set for all dates, if one has. */
    @Nullable
    DateTimeFormatter dateFormat() {
        return dateFormat;
    }

    /** Why an application with these mappers cannot start. */
    public static String severalMappers(List<String> classNames) {
        return "There are several PayloadMapper beans, in " + classNames + "; keep one, or make one an alternative";
    }

    /** What error messages call the mapper. */
    public String mapperName() {
        return mappings.isJsonb() ? "JSON-B" : "The PayloadMapper";
    }

    public void close() {
        if (mapper instanceof JsonbMapper jsonb) {
            jsonb.close();
        }
    }

    Mappings mappings() {
        return mappings;
    }

    // A deserializer or another mapper gets the JSON as it is first, since it may want just that.
    private Object mapOrRewrite(ParsedPayload payload, Type type) {
        try {
            return map(payload.text(), type);
        } catch (Misfit failure) {
            JsonValue first = payload.tree();
            JsonValue second = fit(Mode.LENIENT, first, type, null);
            if (second.equals(first)) {
                throw failure;
            }
            return map(second.toString(), type);
        }
    }

    private JsonValue fit(Mode mode, JsonValue json, Type type, @Nullable EventEnvelope event) {
        return new JsonFitter(this, mode, event).fit(json, type, null, PropertyPath.ROOT);
    }

    private Object map(String json, Type type) {
        try {
            return mapper.read(json, type);
        } catch (Exception failure) {
            throw Misfit.of(mapperName(), type, failure);
        }
    }

    private static boolean isStructure(String json) {
        String text = json.stripLeading();
        return text.startsWith("{") || text.startsWith("[");
    }

    private static JsonbConfig customized(List<JsonbCustomizer> customizers) {
        // With its nulls written, a field that a stored payload lacks is one that its class did not have.
        JsonbConfig config = new JsonbConfig().withNullValues(true);
        customizers.forEach(customizer -> customizer.customize(config));
        return config;
    }

    private static final class Standard {
        static final PayloadCodec CODEC = new PayloadCodec(List.of());
    }
}
