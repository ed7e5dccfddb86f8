package io.outboxee.shop.events;

import io.outboxee.EventType;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** All lines of an order are set aside for it. */
@EventType("stock.reserved")
public record StockReserved(String eventId, Instant occurredAt, String orderId, List<Line> lines)
        implements OrderEvent {

    public static StockReserved now(String orderId, List<Line> lines) {
        return new StockReserved(UUID.randomUUID().toString(), Instant.now(), orderId, lines);
    }
}
