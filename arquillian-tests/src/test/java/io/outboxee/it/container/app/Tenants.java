package io.outboxee.it.container.app;

import io.outboxee.spi.ContextPropagator;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.Map;

/** Carries a tenant that lives on the thread, where a leak would show in the next delivery. */
@ApplicationScoped
public class Tenants implements ContextPropagator {

    public static final ThreadLocal<String> CURRENT = new InheritableThreadLocal<>();

    @Override
    public Map<String, String> capture() {
        return CURRENT.get() == null ? Map.of() : Map.of("tenant", CURRENT.get());
    }

    @Override
    public Scope restore(Map<String, String> headers) {
        if (!headers.containsKey("tenant")) {
            return () -> {};
        }
        CURRENT.set(headers.get("tenant"));
        return CURRENT::remove;
    }
}
