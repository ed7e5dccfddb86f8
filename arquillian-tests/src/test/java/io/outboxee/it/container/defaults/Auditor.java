package io.outboxee.it.container.defaults;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import jakarta.enterprise.context.ApplicationScoped;

/** The listener of a second application, which shares no listener id with the first. */
@ApplicationScoped
public class Auditor {

    private static final System.Logger LOG = System.getLogger(Auditor.class.getName());

    @EventListener("ping")
    void audit(EventEnvelope event) {
        LOG.log(System.Logger.Level.INFO, "Audited " + event.eventId() + ".");
    }
}
