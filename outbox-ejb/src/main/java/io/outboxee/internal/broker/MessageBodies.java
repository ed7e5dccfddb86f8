package io.outboxee.internal.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.internal.row.NewRow;
import jakarta.json.spi.JsonProvider;
import java.net.URLEncoder;
import java.time.Clock;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes an event in the configured format. The payload is spliced in as stored, so no number changes on the way. */
public final class MessageBodies {

    private static final DateTimeFormatter PHP_ATOM =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ssxxx", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final Pattern PHP_INTEGER_KEY = Pattern.compile("0|-?[1-9]\\d*");
    private static final Pattern FILLED_PAYLOAD = Pattern.compile("\\s*(\\[|\\{\\s*\")");
    private static final String PHP_EMPTY = "[]";

    private final JsonProvider json = JsonProvider.provider();
    private final Format format;
    private final Clock clock;

    public MessageBodies(Format format, Clock clock) {
        this.format = format;
        this.clock = clock;
    }

    String contentType() {
        return isCloudEvents() ? "application/cloudevents+json" : "application/json";
    }

    boolean isCloudEvents() {
        return format == Format.CLOUDEVENTS;
    }

    String write(EventEnvelope event) {
        return switch (format) {
            case LARAFLY -> larafly(event);
            case CLOUDEVENTS -> cloudEvent(event);
            case PAYLOAD -> event.payload();
        };
    }

    // Other writers' rows may hold a scalar payload or a numeric header name, either of which PHP's reader refuses.
    private String larafly(EventEnvelope event) {
        StringJoiner headers = object().setEmptyValue(PHP_EMPTY);
        event.headers().forEach((name, value) -> {
            if (!PHP_INTEGER_KEY.matcher(name).matches()) {
                headers.add(quote(name) + ':' + quote(value));
            }
        });
        return object().add("\"eventType\":" + quote(event.eventType()))
                .add("\"destination\":" + quote(event.destination()))
                .add("\"payload\":"
                        + (FILLED_PAYLOAD.matcher(event.payload()).lookingAt() ? event.payload() : PHP_EMPTY))
                .add("\"headers\":" + headers)
                .add("\"eventId\":" + quote(event.eventId()))
                .add("\"timestamp\":" + quote(PHP_ATOM.format(clock.instant())))
                .toString();
    }

    private String cloudEvent(EventEnvelope event) {
        StringJoiner body = object().add("\"specversion\":\"1.0\"");
        attribute(body, "id", event.eventId());
        attribute(body, "source", "urn:outbox:" + URLEncoder.encode(event.destination(), UTF_8));
        attribute(body, "type", event.eventType());
        attribute(body, "time", event.createdAt().toString());
        attribute(body, "datacontenttype", "application/json");
        attribute(body, "partitionkey", event.partitionKey().orElse(null));
        attribute(body, "dueat", event.headers().get(NewRow.DUE_HEADER));
        attribute(body, "correlationid", event.headers().get(NewRow.CORRELATION_HEADER));
        attribute(body, "traceparent", event.headers().get("traceparent"));
        attribute(body, "tracestate", event.headers().get("tracestate"));
        return body.add("\"data\":" + event.payload()).toString();
    }

    private void attribute(StringJoiner body, String name, @Nullable String value) {
        if (value != null && !value.isEmpty()) {
            body.add('"' + name + "\":" + quote(value));
        }
    }

    private String quote(String text) {
        return json.createValue(text).toString();
    }

    private static StringJoiner object() {
        return new StringJoiner(",", "{", "}");
    }
}
