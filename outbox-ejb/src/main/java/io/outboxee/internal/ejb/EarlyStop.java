package io.outboxee.internal.ejb;

import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.BeforeDestroyed;
import jakarta.enterprise.event.Observes;
import jakarta.interceptor.Interceptor;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Stops the outbox at the first sign that the application is ending, while the beans that running listeners need are
 * still there. By the time of a session bean's {@code @PreDestroy}, some may be gone.
 */
@ApplicationScoped
public class EarlyStop {

    private final Deque<Runnable> steps = new ArrayDeque<>();

    /** Adds a step ahead of those added before. */
    synchronized void first(Runnable step) {
        steps.push(step);
    }

    /** Runs each step once. */
    synchronized void now() {
        while (!steps.isEmpty()) {
            steps.pop().run();
        }
    }

    void applicationEnds(
            @Observes @Priority(Interceptor.Priority.PLATFORM_BEFORE) @BeforeDestroyed(ApplicationScoped.class)
                    Object unused) {
        now();
    }
}
