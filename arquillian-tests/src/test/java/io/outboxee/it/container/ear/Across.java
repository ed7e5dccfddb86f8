package io.outboxee.it.container.ear;

import io.outboxee.DomainEvent;
import io.outboxee.EventType;
import java.time.Instant;

@EventType("across")
public record Across(String eventId, Instant occurredAt) implements DomainEvent {}
