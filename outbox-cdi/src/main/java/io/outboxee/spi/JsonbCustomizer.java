package io.outboxee.spi;

import jakarta.json.bind.JsonbConfig;

/** A bean that adds the application's adapters to the JSON-B that writes and reads payloads. */
public interface JsonbCustomizer {

    /** Called once, at deployment. */
    void customize(JsonbConfig config);
}
