package io.outboxee.it.container.app;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** An idempotent listener that notes the type and payload of each event that it hears. */
@ApplicationScoped
public class SharedIds {

    @Inject
    Journal journal;

    @EventListener(value = "shared.*", id = "shared-ids", idempotent = true, batch = 10)
    void hear(EventEnvelope event) {
        journal.note(event.eventId() + "-heard", event.eventType() + " " + event.payload());
    }
}
