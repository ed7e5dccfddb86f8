package io.outboxee.it.crash.app;

import io.outboxee.EventListener;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.sql.SQLException;

@ApplicationScoped
public class Listeners {

    @Inject
    Journal journal;

    @Inject
    Trap trap;

    @EventListener(id = "crash-plain", order = 1)
    public void plain(Step step) throws SQLException {
        journal.note(Journal.CALLED, step);
        trap.pass(Journal.CALLED);
    }

    @EventListener(id = "crash-idempotent", order = 2, idempotent = true)
    public void idempotent(Step step) throws SQLException {
        journal.note(Journal.APPLIED, step);
        trap.pass(Journal.APPLIED);
    }
}
