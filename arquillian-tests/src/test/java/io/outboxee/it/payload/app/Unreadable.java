package io.outboxee.it.payload.app;

import io.outboxee.EventListener;
import jakarta.enterprise.context.ApplicationScoped;

/** Listeners for classes that JSON-B can never read, each reached in another way. */
@ApplicationScoped
public class Unreadable {

    @EventListener
    void sealed(Events.Sealed event) {}

    @EventListener
    void changed(Events.Changed<Events.Address> event) {}

    @EventListener
    void chosen(Events.Chosen event) {}

    public abstract static class Handler<E> {
        @EventListener
        public void on(E event) {}
    }

    @ApplicationScoped
    public static class Letters extends Handler<Events.Letter> {}
}
