package io.outboxee.it.container.ear;

import io.outboxee.EventPublisher;
import jakarta.annotation.PostConstruct;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** Publishes while the other modules have yet to start, which it makes them slow to do. */
@Singleton
@Startup
@TransactionManagement(TransactionManagementType.BEAN)
public class EjbModule {

    @Inject
    EventPublisher publisher;

    @PostConstruct
    void start() {
        publisher.publishNow(new Across("early", Instant.now()));
        LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
    }
}
