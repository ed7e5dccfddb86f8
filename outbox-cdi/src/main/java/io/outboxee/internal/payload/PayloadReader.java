package io.outboxee.internal.payload;

import io.outboxee.EventEnvelope;
import io.outboxee.PermanentFailure;
import io.outboxee.RetryLater;
import io.outboxee.internal.log.LogText;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import jakarta.json.bind.JsonbException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads an event as a listener gets it: through the application's upcasts, and then as the listener's type. */
public final class PayloadReader {

    private final PayloadCodec codec;
    private final Upcasts upcasts;
    private final Map<Upcaster, Call> calls;

    public PayloadReader(PayloadCodec codec, Upcasts upcasts, Map<Upcaster, Call> calls) {
        this.codec = codec;
        this.upcasts = upcasts;
        this.calls = Map.copyOf(calls);
    }

    public Upcasts upcasts() {
        return upcasts;
    }

    /** Throws {@link PermanentFailure} if the payload does not fit, and whatever an upcast throws. */
    public Object read(EventEnvelope event, PayloadType parameter) throws Exception {
        try {
            return read(event, parameter::takes, parameter::target);
        } catch (Misfit unreadable) {
            // An adapter may ask for a later try, as a listener may.
            if (LogText.causes(unreadable).stream().anyMatch(RetryLater.class::isInstance)) {
                throw unreadable;
            }
            throw new PermanentFailure(String.valueOf(unreadable.getMessage()), unreadable);
        }
    }

    /** The envelope for a listener, whose {@link EventEnvelope#payloadAs} reads as a parameter would be read. */
    public EventEnvelope forListener(EventEnvelope event) {
        return event.toBuilder()
                .decoder(new EventEnvelope.Decoder() {
                    @Override
                    public <T> T read(String json, Class<T> type) {
                        EventEnvelope asked = json.equals(event.payload())
                                ? event
                                : event.toBuilder().payload(json).build();
                        return type == ParsedPayload.class ? asked.payloadAs(type) : readAs(asked, type);
                    }
                })
                .build();
    }

    /** Throws {@link JsonbException} if the payload does not fit, or around an upcast's checked exception. */
    private <T> T readAs(EventEnvelope event, Class<T> type) {
        try {
            return type.cast(read(event, newer -> type != Object.class && type.isAssignableFrom(newer), name -> type));
        } catch (RuntimeException unchecked) {
            throw unchecked;
        } catch (Exception failure) {
            throw new JsonbException("An upcast of " + LogText.quote(event.eventType()) + " has failed", failure);
        }
    }

    /** The payload after the type's upcasts from JSON to JSON. Throws what they throw. */
    public JsonValue upToDate(String storedType, JsonValue stored) throws Exception {
        JsonValue json = stored;
        for (Upcaster step : upcasts.ofJson(storedType)) {
            json = (JsonObject) call(step, as(JsonObject.class, json, null));
        }
        return json;
    }

    private Object read(EventEnvelope event, Predicate<Class<?>> takes, Function<String, Type> target)
            throws Exception {
        ParsedPayload payload = ParsedPayload.of(event);
        String type = event.eventType();
        List<Upcaster> chain = upcasts.chain(type, takes);
        if (chain.isEmpty() && upcasts.ofJson(type).isEmpty()) {
            return codec.read(payload, target.apply(type), event);
        }
        Object value = upToDate(type, payload.tree());
        for (Upcaster step : chain) {
            value = call(step, as(step.from(), value, event));
            type = step.newType();
        }
        return as(target.apply(type), value, event);
    }

    /** Reads JSON as the type. An upcast's result is passed on as it is if it has that type, and else goes through JSON. */
    private Object as(Type type, Object value, @Nullable EventEnvelope event) {
        if (value instanceof JsonValue json) {
            // Another mapper need not know JsonObject, so it is not asked for one.
            return type == JsonObject.class ? asObject(json) : codec.read(new ParsedPayload(null, json), type, event);
        }
        return Types.raw(type).isInstance(value) ? value : as(type, ParsedPayload.parse(codec.write(value)), event);
    }

    private static JsonObject asObject(JsonValue json) {
        if (json instanceof JsonObject object) {
            return object;
        }
        if (json.equals(JsonValue.EMPTY_JSON_ARRAY)) {
            return JsonValue.EMPTY_JSON_OBJECT;
        }
        throw Misfit.of(json, JsonObject.class, PropertyPath.ROOT);
    }

    private Object call(Upcaster step, Object old) throws Exception {
        Object newer = Objects.requireNonNull(calls.get(step)).apply(old);
        if (newer == null) {
            throw new IllegalStateException("The upcast " + step.name() + " has returned null");
        }
        return newer;
    }

    /** Calls one upcast on its bean, and throws what that throws. */
    public interface Call {
        @Nullable
        Object apply(Object old) throws Exception;
    }
}
