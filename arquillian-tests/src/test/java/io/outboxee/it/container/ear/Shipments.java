package io.outboxee.it.container.ear;

import jakarta.ejb.Stateless;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;

/** A repository in the EJB module, which has the persistence unit. */
@Stateless
public class Shipments {

    @PersistenceContext
    EntityManager entities;

    public void open(String id) {
        entities.persist(new Shipment(id));
    }
}
