package io.outboxee.it.container.ear;

import io.outboxee.spi.ContextPropagator;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Map;

/** Lives in the WAR of an EAR, and serves the other modules too. */
@ApplicationScoped
public class WebPropagator implements ContextPropagator {

    @Override
    public Map<String, String> capture() {
        return Map.of("from", "war");
    }

    @Override
    public Scope restore(Map<String, String> headers) {
        return () -> {};
    }
}
