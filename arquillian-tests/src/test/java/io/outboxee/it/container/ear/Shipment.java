package io.outboxee.it.container.ear;

import io.outboxee.AggregateRoot;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;

@Entity(name = "Shipment")
@Table(name = "shipment")
public class Shipment extends AggregateRoot {

    @Id
    private String id;

    protected Shipment() {}

    Shipment(String id) {
        this.id = id;
        recordEvent(new Across(id, Instant.now()));
    }
}
