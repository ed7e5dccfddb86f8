package io.outboxee.it.container.app;

import io.outboxee.EventPublisher;
import jakarta.annotation.PostConstruct;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.inject.Inject;
import java.util.stream.Stream;

/** Makes the tables, after it has fired an event before the server need have started the outbox. */
@Singleton
@Startup
@TransactionManagement(TransactionManagementType.BEAN)
public class AtStartUp {

    @Inject
    EventPublisher publisher;

    @PostConstruct
    void start() {
        publisher.publishNow(Step.of("start-up"));
        Stream.of(Sql.main(), Sql.extra()).forEach(sql -> sql.run("CREATE TABLE IF NOT EXISTS work (id VARCHAR(190))"));
    }
}
