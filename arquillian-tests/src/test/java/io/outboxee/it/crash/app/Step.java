package io.outboxee.it.crash.app;

import io.outboxee.DomainEvent;
import io.outboxee.EventType;
import java.time.Instant;
import java.util.Optional;

/** The event: a numbered step of a key. */
@EventType("crash.step")
public record Step(String key, int number, Instant occurredAt) implements DomainEvent {

    public static String id(String key, int number) {
        return key + ":" + number;
    }

    @Override
    public String eventId() {
        return id(key, number);
    }

    @Override
    public Optional<String> partitionKey() {
        return Optional.of(key);
    }
}
