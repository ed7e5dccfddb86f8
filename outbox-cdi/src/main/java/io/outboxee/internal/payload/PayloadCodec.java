package io.outboxee.internal.payload;

import io.outboxee.spi.JsonbCustomizer;
import io.outboxee.spi.PayloadMapper;
import jakarta.json.JsonStructure;
import jakarta.json.JsonValue;
import jakarta.json.bind.JsonbConfig;
import jakarta.json.bind.JsonbException;
import java.lang.reflect.Type;
import java.util.List;

/** Turns payloads into JSON text and back, through JSON-B or the application's own mapper. */
public final class PayloadCodec {

    private final PayloadMapper mapper;
    private final Mappings mappings;
    private final JsonFitter strict;
    private final JsonFitter lenient;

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
        strict = JsonFitter.strict(mappings);
        lenient = JsonFitter.lenient(mappings);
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

    /** Reads what Java or PHP wrote. Throws {@link JsonbException} if it does not fit the type. */
    public Object read(String json, Type type) {
        String payload = isStructure(json) ? json : emptyInPlaceOf(json);
        // PHP writes an empty object as []. That is rewritten at once, since a mapper may read it as null and not fail.
        String first = payload.equals("[]")
                ? lenient.fit(payload, type)
                : mappings.isJsonb() ? strict.fit(payload, type) : payload;
        try {
            return map(first, type);
        } catch (JsonbException failure) {
            // An adapter or another mapper gets the text as it is first, since it may want just that.
            String second = lenient.fit(first, type);
            if (second.equals(first)) {
                throw failure;
            }
            return map(second, type);
        }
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

    JsonValue parse(String json) {
        return lenient.parse(json);
    }

    private Object map(String json, Type type) {
        try {
            return mapper.read(json, type);
        } catch (JsonbException failure) {
            throw failure;
        } catch (Exception cause) {
            throw new JsonbException(mapperName() + " cannot read the payload as " + type.getTypeName(), cause);
        }
    }

    // LaraFly reads a scalar payload as an empty one, and so does this. Text that is not JSON at all still fails.
    private String emptyInPlaceOf(String scalar) {
        return lenient.parse(scalar) instanceof JsonStructure ? scalar : "[]";
    }

    private static boolean isStructure(String json) {
        String text = json.stripLeading();
        return text.startsWith("{") || text.startsWith("[");
    }

    private static JsonbConfig customized(List<JsonbCustomizer> customizers) {
        JsonbConfig config = new JsonbConfig();
        customizers.forEach(customizer -> customizer.customize(config));
        return config;
    }

    private static final class Standard {
        static final PayloadCodec CODEC = new PayloadCodec(List.of());
    }
}
