package io.outboxee.benchmark.features;

import io.outboxee.AggregateRoot;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;

/** The entity that each of the business transactions saves. */
@Entity(name = "Invoice")
public class Invoice extends AggregateRoot {
    @Id
    private String id = UUID.randomUUID().toString();

    void issue(Invoiced event) {
        recordEvent(event);
    }
}
