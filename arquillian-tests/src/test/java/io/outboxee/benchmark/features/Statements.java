package io.outboxee.benchmark.features;

import io.outboxee.EventListener;
import io.outboxee.OnRebuild;
import io.outboxee.Upcast;
import io.outboxee.benchmark.app.Tally;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.LocalDate;

/** A read model that only counts. */
@ApplicationScoped
public class Statements {
    public static final String NAME = "statements";

    @EventListener(id = "statement", subscription = NAME)
    public void add(Invoiced event) {
        Tally.current().count(event.number());
    }

    // Without a listener, the class would not be read back when it is fired.
    @EventListener(id = "statement-of-a-class", subscription = NAME)
    public void add(Invoiced.AsClass event) {}

    @Upcast
    public Invoiced upgrade(Invoiced.Old old) {
        return new Invoiced(
                old.eventId(),
                old.occurredAt(),
                old.number(),
                old.customer(),
                old.name(),
                LocalDate.EPOCH,
                old.positions());
    }

    @OnRebuild(NAME)
    public void clear() {}
}
