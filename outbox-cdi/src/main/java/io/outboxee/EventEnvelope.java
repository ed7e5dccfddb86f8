package io.outboxee;

import io.outboxee.internal.payload.PayloadCodec;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A stored event as a subscriber receives it. Immutable. */
public final class EventEnvelope {

    private final String eventId;
    private final String eventType;
    private final String destination;
    private final String payload;
    private final Map<String, String> headers;
    private final @Nullable String partitionKey;
    private final int attempt;
    private final Instant createdAt;
    private final String subscription;
    private final @Nullable Decoder decoder;

    private EventEnvelope(Builder builder) {
        eventId = builder.eventId == null ? UUID.randomUUID().toString() : builder.eventId;
        eventType = builder.eventType;
        destination = builder.destination;
        payload = builder.payload;
        headers = Collections.unmodifiableMap(new LinkedHashMap<>(builder.headers));
        partitionKey = builder.partitionKey;
        attempt = builder.attempt;
        subscription = builder.subscription;
        createdAt = builder.createdAt == null ? Instant.now() : builder.createdAt;
        decoder = builder.decoder;
    }

    /** Makes an envelope for a test. Every value has a default. */
    public static Builder builder() {
        return new Builder();
    }

    /** Starts a changed copy of this envelope. */
    public Builder toBuilder() {
        Builder copy = builder()
                .eventId(eventId)
                .eventType(eventType)
                .destination(destination)
                .payload(payload)
                .headers(headers)
                .partitionKey(partitionKey)
                .attempt(attempt)
                .subscription(subscription)
                .createdAt(createdAt);
        copy.decoder = decoder;
        return copy;
    }

    /** The same on every delivery of this event. Events of other types, sources or due times may share it. */
    public String eventId() {
        return eventId;
    }

    /** The name that the event was stored under. */
    public String eventType() {
        return eventType;
    }

    /** The topic, queue or route that a relay sends the event to. */
    public String destination() {
        return destination;
    }

    /** The payload as JSON text. */
    public String payload() {
        return payload;
    }

    /**
     * Decodes the payload as for a listener's parameter.
     *
     * @throws jakarta.json.bind.JsonbException if it does not fit the class
     */
    public <T> T payloadAs(Class<T> type) {
        return decoder == null ? PayloadCodec.standard().read(payload, type) : decoder.read(payload, type);
    }

    /** The headers, by their exact names. */
    public Map<String, String> headers() {
        return headers;
    }

    /** The key that orders this event among others, if it has one. */
    public Optional<String> partitionKey() {
        return Optional.ofNullable(partitionKey);
    }

    /** One more than the failures so far. A repeat after a crash may show the same number again. */
    public int attempt() {
        return attempt;
    }

    /** When the event was stored. */
    public Instant createdAt() {
        return createdAt;
    }

    /** The subscription in which the event is being delivered. */
    public String subscription() {
        return subscription;
    }

    /** The id of the event whose listener fired this one, from the header {@code x-causation-id}. */
    public Optional<String> causationId() {
        return Optional.ofNullable(headers.get("x-causation-id"));
    }

    /** Leaves out the payload and the headers, so that it is safe to log. */
    @Override
    public String toString() {
        return "EventEnvelope[" + eventType + " " + eventId + ", attempt " + attempt + "]";
    }

    /** Turns a payload into an object, for {@link EventEnvelope#payloadAs}. */
    public interface Decoder {

        /** Reads JSON text as the given class. */
        <T> T read(String json, Class<T> type);
    }

    /** Collects the values of an envelope. */
    public static final class Builder {

        private final Map<String, String> headers = new LinkedHashMap<>();
        private @Nullable String eventId;
        private String eventType = "event";
        private String destination = "cqrs.events";
        private String payload = "{}";
        private @Nullable String partitionKey;
        private int attempt = 1;
        private String subscription = "default";
        private @Nullable Instant createdAt;
        private @Nullable Decoder decoder;

        private Builder() {}

        /** By default, a new UUID. */
        public Builder eventId(String eventId) {
            this.eventId = Objects.requireNonNull(eventId, "eventId");
            return this;
        }

        /** By default, {@code event}. */
        public Builder eventType(String eventType) {
            this.eventType = Objects.requireNonNull(eventType, "eventType");
            return this;
        }

        /** By default, {@code cqrs.events}. */
        public Builder destination(String destination) {
            this.destination = Objects.requireNonNull(destination, "destination");
            return this;
        }

        /** JSON text; by default, an empty object. */
        public Builder payload(String payload) {
            this.payload = Objects.requireNonNull(payload, "payload");
            return this;
        }

        /** Adds or replaces a header. */
        public Builder header(String name, String value) {
            headers.put(Objects.requireNonNull(name, "header name"), Objects.requireNonNull(value, "header value"));
            return this;
        }

        /** Adds or replaces several headers. */
        public Builder headers(Map<String, String> headers) {
            headers.forEach(this::header);
            return this;
        }

        /** By default, none. */
        public Builder partitionKey(@Nullable String partitionKey) {
            this.partitionKey = partitionKey;
            return this;
        }

        /** From 1, the default. */
        public Builder attempt(int attempt) {
            if (attempt < 1) {
                throw new IllegalArgumentException("attempt counts from 1, but is " + attempt);
            }
            this.attempt = attempt;
            return this;
        }

        /** By default, {@code default}. */
        public Builder subscription(String subscription) {
            this.subscription = Objects.requireNonNull(subscription, "subscription");
            return this;
        }

        /** By default, now. */
        public Builder createdAt(Instant createdAt) {
            this.createdAt = Objects.requireNonNull(createdAt, "createdAt");
            return this;
        }

        /** By default, JSON-B without the application's {@link io.outboxee.spi.JsonbCustomizer}s. */
        public Builder decoder(Decoder decoder) {
            this.decoder = Objects.requireNonNull(decoder, "decoder");
            return this;
        }

        /** Makes the envelope. */
        public EventEnvelope build() {
            return new EventEnvelope(this);
        }
    }
}
