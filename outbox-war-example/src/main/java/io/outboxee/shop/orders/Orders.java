package io.outboxee.shop.orders;

import io.outboxee.EventPublisher;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.Optional;

/** The repository of orders. */
@Stateless
public class Orders {

    @PersistenceContext
    EntityManager entities;

    @Inject
    EventPublisher publisher;

    /** The order and its events are in one transaction: both are stored, or neither is. */
    public void save(Order order) {
        entities.persist(order);
        publisher.publishFrom(order);
    }

    public Optional<Order> find(String id) {
        return Optional.ofNullable(entities.find(Order.class, id));
    }
}
