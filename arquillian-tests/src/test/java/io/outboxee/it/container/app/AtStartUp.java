package io.outboxee.it.container.app;

import jakarta.annotation.PostConstruct;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import java.util.stream.Stream;

/** Makes the tables, after it has fired an event before the server need have started the outbox. */
@Singleton
@Startup
@TransactionManagement(TransactionManagementType.BEAN)
public class AtStartUp {

    @Inject
    Event<Step> steps;

    @PostConstruct
    void start() {
        steps.fire(Step.of("start-up"));
        Stream.of(Sql.main(), Sql.extra()).forEach(sql -> sql.run("CREATE TABLE IF NOT EXISTS work (id VARCHAR(190))"));
    }
}
