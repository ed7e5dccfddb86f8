package io.outboxee.shop.events;

import io.outboxee.EventType;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** Nothing was set aside for an order, because these products are short. */
@EventType("reservation.failed")
public record ReservationFailed(String eventId, Instant occurredAt, String orderId, List<String> shortSkus)
        implements OrderEvent {

    public static ReservationFailed now(String orderId, List<String> shortSkus) {
        return new ReservationFailed(UUID.randomUUID().toString(), Instant.now(), orderId, shortSkus);
    }
}
