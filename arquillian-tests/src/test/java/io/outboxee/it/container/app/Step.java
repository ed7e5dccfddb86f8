package io.outboxee.it.container.app;

import io.outboxee.DomainEvent;
import io.outboxee.EventType;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Optional;

/** An ordinary domain event, with the values that JSON most easily spoils. */
@EventType(value = "step", destination = "steps", aliases = "former.step")
public record Step(String eventId, Instant occurredAt, String key, BigDecimal amount, long count, Money price)
        implements DomainEvent {

    public static Step of(String id) {
        return keyed(id, null);
    }

    public static Step keyed(String id, String key) {
        return new Step(
                id,
                Instant.parse("2026-10-12T09:30:15.184213Z"),
                key,
                new BigDecimal("12345678901234567890.10"),
                Long.MAX_VALUE,
                Money.cents(250));
    }

    @Override
    public Optional<String> partitionKey() {
        return Optional.ofNullable(key);
    }
}
