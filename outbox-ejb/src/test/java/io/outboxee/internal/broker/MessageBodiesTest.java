package io.outboxee.internal.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cloudevents.CloudEvent;
import io.cloudevents.SpecVersion;
import io.cloudevents.jackson.JsonFormat;
import io.outboxee.EventEnvelope;
import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.testing.TestClock;
import jakarta.json.JsonObject;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageBodiesTest {

    private static final String PAYLOAD = "{\"total\":0.10000000000000000001,\"id\":9007199254740993}";
    private static final String AWKWARD = "\"\\ \n\u0000 日本語 🍵\",\"x\":\"";
    private static final String TRACEPARENT = "00-7c1e5a90d3b24f68a1c04e9b52d7f831-3fa85c10e97b42d6-01";

    private final EventEnvelope.Builder event = EventEnvelope.builder()
            .eventId("e-1")
            .eventType("invoice.issued")
            .destination("billing/new invoices")
            .createdAt(Instant.parse("2026-10-11T08:00:00.125Z"))
            .payload(PAYLOAD);

    @Test
    void theLaraFlyBodyHasItsKeysInOrderAndThePayloadAsStored() {
        assertThat(write(Format.LARAFLY, event.header("tenant", "acme")))
                .isEqualTo("{\"eventType\":\"invoice.issued\",\"destination\":\"billing/new invoices\",\"payload\":"
                        + PAYLOAD + ",\"headers\":{\"tenant\":\"acme\"},\"eventId\":\"e-1\","
                        + "\"timestamp\":\"2026-10-12T09:30:15+00:00\"}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}        | []
            { }       | []
            []        | []
            null      | []
            7         | []
            "text"    | []
            [1,2]     | [1,2]
            { "a":1}  | {"a":1}
            """)
    void laraFlyCanReadWhateverARowHolds(String stored, String sent) {
        JsonObject body =
                LaraFlyReader.read(write(Format.LARAFLY, event.payload(stored).header("0", "from a list")));

        assertThat(body.get("payload")).hasToString(sent);
        assertThat(body.get("headers")).hasToString("[]");
    }

    @Test
    void usersTextStaysText() {
        event.eventType(AWKWARD).eventId(AWKWARD).destination(AWKWARD).header(AWKWARD, AWKWARD);

        JsonObject larafly = LaraFlyReader.read(write(Format.LARAFLY, event));
        assertThat(larafly.getString("eventType")).isEqualTo(AWKWARD);
        assertThat(larafly.getJsonObject("headers").getString(AWKWARD)).isEqualTo(AWKWARD);
        assertThat(cloudEvent().getId()).isEqualTo(AWKWARD);
    }

    @Test
    void theCloudEventsSdkReadsEveryAttribute() {
        event.partitionKey("customer-77").header("traceparent", TRACEPARENT).header("x-correlation-id", "checkout-1");

        CloudEvent read = cloudEvent();

        assertThat(read.getSpecVersion()).isEqualTo(SpecVersion.V1);
        assertThat(read.getId()).isEqualTo("e-1");
        assertThat(read.getType()).isEqualTo("invoice.issued");
        assertThat(read.getSource()).hasToString("urn:outbox:billing%2Fnew+invoices");
        assertThat(read.getTime().toInstant()).isEqualTo("2026-10-11T08:00:00.125Z");
        assertThat(read.getDataContentType()).isEqualTo("application/json");
        assertThat(read.getExtensionNames()).containsExactlyInAnyOrder("partitionkey", "traceparent", "correlationid");
        assertThat(read.getExtension("partitionkey")).isEqualTo("customer-77");
        assertThat(read.getExtension("traceparent")).isEqualTo(TRACEPARENT);
        assertThat(read.getExtension("correlationid")).isEqualTo("checkout-1");
        assertThat(write(Format.CLOUDEVENTS, event)).endsWith("\"data\":" + PAYLOAD + "}");
    }

    @Test
    void aCloudEventHasTheDueTimeOfADelayedEvent() {
        event.headers(Map.of("x-outbox-due-at", "2026-10-12T10:00:00Z"));

        assertThat(cloudEvent().getExtension("dueat")).isEqualTo("2026-10-12T10:00:00Z");
    }

    @Test
    void theBarePayloadIsAsStored() {
        assertThat(write(Format.PAYLOAD, event)).isEqualTo(PAYLOAD);
    }

    private CloudEvent cloudEvent() {
        return new JsonFormat().deserialize(write(Format.CLOUDEVENTS, event).getBytes(UTF_8));
    }

    private static String write(Format format, EventEnvelope.Builder event) {
        return new MessageBodies(format, new TestClock()).write(event.build());
    }
}
