package io.outboxee.it.jpa;

import io.outboxee.DomainEvent;
import java.time.Instant;
import java.util.Optional;

/** Something that happened to the account whose id is the key. */
public record Noted(String eventId, Instant occurredAt, String key, String value) implements DomainEvent {

    static Noted of(String key, String value) {
        return new Noted(key + "-" + value, Instant.now(), key, value);
    }

    @Override
    public Optional<String> partitionKey() {
        return Optional.of(key);
    }
}
