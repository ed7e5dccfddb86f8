package io.outboxee.shop.orders;

import io.outboxee.EventPublisher;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The orders in a map, and the beans that use them. */
public class FakeOrders extends Orders {

    private final Map<String, Order> orders = new HashMap<>();
    private EventPublisher publisher;

    public Checkout checkout() {
        Checkout checkout = new Checkout();
        checkout.orders = this;
        return checkout;
    }

    public OrderProgress progress(EventPublisher events) {
        publisher = events;
        OrderProgress progress = new OrderProgress();
        progress.orders = this;
        return progress;
    }

    @Override
    public void save(Order order) {
        orders.put(order.id(), order);
        // With no JPA to save it, nothing else would publish its events.
        publisher.publishFrom(order);
    }

    @Override
    public Optional<Order> find(String id) {
        return Optional.ofNullable(orders.get(id));
    }
}
