package io.outboxee.it.container.ear;

import jakarta.annotation.PostConstruct;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** Fires on request, and once while the other modules have yet to start, which it makes them slow to do. */
@Singleton
@Startup
@TransactionManagement(TransactionManagementType.BEAN)
public class EjbModule {

    @Inject
    Event<Across> events;

    @PostConstruct
    void start() {
        fire("early");
        LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
    }

    public void fire(String id) {
        events.fire(new Across(id, Instant.now()));
    }
}
