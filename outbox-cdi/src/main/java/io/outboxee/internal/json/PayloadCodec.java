package io.outboxee.internal.json;

import io.outboxee.EventEnvelope;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import jakarta.json.bind.JsonbConfig;

/** Turns payloads into JSON text and back. */
public final class PayloadCodec implements EventEnvelope.Decoder {

    private final Jsonb jsonb;

    public PayloadCodec(JsonbConfig config) {
        jsonb = JsonbBuilder.create(config);
    }

    /** The codec of an application that has no customizers. */
    public static PayloadCodec standard() {
        return Standard.CODEC;
    }

    @Override
    public <T> T read(String json, Class<T> type) {
        return jsonb.fromJson(json, type);
    }

    private static final class Standard {
        static final PayloadCodec CODEC = new PayloadCodec(new JsonbConfig());
    }
}
