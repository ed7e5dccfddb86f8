package io.outboxee.internal.broker;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.json.Json;
import jakarta.json.JsonObject;
import jakarta.json.JsonString;
import jakarta.json.JsonStructure;
import jakarta.json.JsonValue;
import java.io.StringReader;
import java.time.OffsetDateTime;
import java.util.List;

/** Holds a body to each rule by which LaraFly's consumer refuses one. */
final class LaraFlyReader {

    private LaraFlyReader() {}

    static JsonObject read(String body) {
        JsonObject message = Json.createReader(new StringReader(body)).readObject();
        assertThat(message.keySet())
                .containsExactly("eventType", "destination", "payload", "headers", "eventId", "timestamp");
        for (String name : List.of("eventType", "destination", "eventId")) {
            assertThat(message.getString(name)).isNotEmpty();
        }
        assertThat(message.get("payload")).isInstanceOf(JsonStructure.class);
        if (message.get("headers") instanceof JsonObject headers) {
            assertThat(headers.keySet()).noneMatch(name -> name.matches("0|-?[1-9]\\d*"));
            assertThat(headers.values()).allMatch(JsonString.class::isInstance);
        } else {
            assertThat(message.get("headers")).isEqualTo(JsonValue.EMPTY_JSON_ARRAY);
        }
        assertThat(OffsetDateTime.parse(message.getString("timestamp"))).isNotNull();
        return message;
    }
}
