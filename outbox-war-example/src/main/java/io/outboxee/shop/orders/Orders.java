package io.outboxee.shop.orders;

import jakarta.ejb.Stateless;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.Optional;

/** The repository of orders. */
@Stateless
public class Orders {

    @PersistenceContext
    EntityManager entities;

    /** Saving the order publishes what it has recorded, in one transaction: both are stored, or neither is. */
    public void save(Order order) {
        entities.persist(order);
    }

    public Optional<Order> find(String id) {
        return Optional.ofNullable(entities.find(Order.class, id));
    }
}
