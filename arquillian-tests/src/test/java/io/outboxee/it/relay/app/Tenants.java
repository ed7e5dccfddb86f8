package io.outboxee.it.relay.app;

import io.outboxee.spi.ContextPropagator;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Map;

@ApplicationScoped
public class Tenants implements ContextPropagator {

    static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

    @Override
    public Map<String, String> capture() {
        return CURRENT.get() == null ? Map.of() : Map.of("tenant", CURRENT.get());
    }

    @Override
    public Scope restore(Map<String, String> headers) {
        if (headers.containsKey("tenant")) {
            CURRENT.set(headers.get("tenant"));
        }
        return CURRENT::remove;
    }
}
