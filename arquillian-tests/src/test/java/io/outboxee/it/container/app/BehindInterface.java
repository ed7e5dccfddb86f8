package io.outboxee.it.container.app;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;

/** Its only view is a generic business interface. */
@Stateless
public class BehindInterface implements Reactions.Handles<EventEnvelope> {

    @Inject
    Journal journal;

    @Override
    @EventListener(value = "kinds", order = 1)
    public void handle(EventEnvelope event) {
        journal.note(event.eventId(), "interface");
    }
}
