package io.outboxee.shop.events;

import io.outboxee.DomainEvent;
import java.util.Optional;

/** An event about one order. */
public interface OrderEvent extends DomainEvent {

    String orderId();

    /** One order's events are delivered in order, while those of different orders run side by side. */
    @Override
    default Optional<String> partitionKey() {
        return Optional.of(orderId());
    }
}
