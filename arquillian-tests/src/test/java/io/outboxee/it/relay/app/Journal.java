package io.outboxee.it.relay.app;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What the application has seen, one line each. */
@ApplicationScoped
public class Journal {

    private final Queue<String> lines = new ConcurrentLinkedQueue<>();

    @EventListener(value = "order.*", id = "journal")
    public void hear(EventEnvelope event) {
        if (event.eventType().equals("order.broken")) {
            throw new IllegalStateException("cannot take " + event.payload());
        }
        note("heard " + event.eventId() + " for " + Tenants.CURRENT.get());
    }

    public void note(String line) {
        lines.add(line);
    }

    public List<String> lines() {
        return List.copyOf(lines);
    }
}
