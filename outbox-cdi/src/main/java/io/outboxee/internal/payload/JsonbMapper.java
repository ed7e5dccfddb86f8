package io.outboxee.internal.payload;

import io.outboxee.spi.PayloadMapper;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import jakarta.json.bind.JsonbConfig;
import jakarta.json.bind.config.PropertyNamingStrategy;
import java.lang.reflect.Type;
import java.util.Optional;

/** The default mapper. It has one JSON-B for each direction, so that our adapters cannot change what is written. */
final class JsonbMapper implements PayloadMapper, AutoCloseable {

    private final Jsonb writer;
    private final Jsonb reader;

    JsonbMapper(JsonbConfig config) {
        writer = JsonbBuilder.create(config);
        JsonbConfig reading = new JsonbConfig();
        config.getAsMap().forEach(reading::setProperty);
        // JsonFitter matches names in any case. Yasson's own way leaves a creator's camel-case parameters null.
        if (config.getProperty(JsonbConfig.PROPERTY_NAMING_STRATEGY)
                .equals(Optional.of(PropertyNamingStrategy.CASE_INSENSITIVE))) {
            reading.withPropertyNamingStrategy(PropertyNamingStrategy.IDENTITY);
        }
        Mappings own = Mappings.of(config);
        JdkValues.adapters().forEach((type, adapter) -> {
            if (own.convertedFrom(type).isEmpty()) {
                reading.withAdapters(adapter);
            }
        });
        reader = JsonbBuilder.create(reading);
    }

    @Override
    public String write(Object payload) {
        return writer.toJson(payload);
    }

    @Override
    public Object read(String json, Type type) {
        return reader.fromJson(json, type);
    }

    /** Frees the adapters that JSON-B has made through CDI. */
    @Override
    public void close() {
        try {
            writer.close();
            reader.close();
        } catch (Exception e) {
            throw new IllegalStateException("JSON-B did not close", e);
        }
    }
}
