package io.outboxee.it.listener.app;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import jakarta.ejb.Stateless;
import java.io.IOException;

@Stateless
public class SessionWork {

    @EventListener("session.*")
    public void own(EventEnvelope event) throws IOException {
        Work.insertAndEnd(event);
    }

    @EventListener(value = "idempotent.*", id = "idempotent", idempotent = true)
    public void idempotent(EventEnvelope event) throws IOException {
        Work.insertAndEnd(event);
    }
}
