package io.outboxee.shop.events;

import io.outboxee.EventType;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** A customer has placed an order. */
@EventType("order.confirmed")
public record OrderConfirmed(String eventId, Instant occurredAt, String orderId, List<Line> lines)
        implements OrderEvent {

    public static OrderConfirmed now(String orderId, List<Line> lines) {
        return new OrderConfirmed(UUID.randomUUID().toString(), Instant.now(), orderId, lines);
    }
}
