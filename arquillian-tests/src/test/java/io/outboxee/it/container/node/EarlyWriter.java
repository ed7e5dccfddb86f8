package io.outboxee.it.container.node;

import jakarta.annotation.PostConstruct;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Publishes while the other modules of its EAR have yet to start, which they are slow to do. */
@Singleton
@Startup
@TransactionManagement(TransactionManagementType.BEAN)
public class EarlyWriter {

    @Inject
    Writer writer;

    @PostConstruct
    void start() {
        writer.publish("across", "early");
        LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
    }
}
