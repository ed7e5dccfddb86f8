package io.outboxee.it.crash.subscribed;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.it.crash.app.Listeners;
import io.outboxee.it.crash.app.Step;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.sql.SQLException;
import java.util.List;

/** The application's two listeners again, in each of two more subscriptions. Those of one take batches. Those of the other
 * fail now and then, so that some events get copies, and later ones of their keys must queue behind those. */
@ApplicationScoped
public class MoreListeners {

    public static final String MAIL = "mail";
    public static final String SEARCH = "search";

    private static final int FAILS_ONE_IN = 40;

    @Inject
    Listeners listeners;

    @EventListener(id = "mail-plain", subscription = MAIL, order = 1)
    public void plainMail(Step step, EventEnvelope event) throws SQLException {
        failFirstAttempt(step, event, 0);
        listeners.plain(step, event);
    }

    @EventListener(id = "mail-idempotent", subscription = MAIL, order = 2, idempotent = true)
    public void idempotentMail(Step step, EventEnvelope event) throws SQLException {
        listeners.idempotent(step, event);
        // After its work, which must then be rolled back.
        failFirstAttempt(step, event, FAILS_ONE_IN / 2);
    }

    private static void failFirstAttempt(Step step, EventEnvelope event, int remainder) {
        if (step.number() % FAILS_ONE_IN == remainder && event.attempt() == 1) {
            throw new IllegalStateException("The mail server has a hiccup");
        }
    }

    @EventListener(id = "search-plain", subscription = SEARCH, order = 1, batch = 20)
    public void plainSearch(List<Step> steps, List<EventEnvelope> events) throws SQLException {
        for (int i = 0; i < steps.size(); i++) {
            listeners.plain(steps.get(i), events.get(i));
        }
    }

    @EventListener(id = "search-idempotent", subscription = SEARCH, order = 2, batch = 20, idempotent = true)
    public void idempotentSearch(Step step, EventEnvelope event) throws SQLException {
        listeners.idempotent(step, event);
    }
}
