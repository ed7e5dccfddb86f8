package io.outboxee.it.payload.app;

import io.outboxee.EventPublisher;
import io.outboxee.OutgoingEvent;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.UserTransaction;

/** Fires a sample event on request, and answers with the refusal, if there is one. */
@WebServlet("/fire")
public class Trigger extends HttpServlet {

    private static final long serialVersionUID = 1L;
    private static final System.Logger LOG = System.getLogger(Trigger.class.getName());

    @Inject
    transient Event<Object> events;

    @Inject
    transient Event<Events.Box<Events.Phone>> boxes;

    @Inject
    transient EventPublisher publisher;

    @Inject
    transient UserTransaction transaction;

    static void heard(Object what) {
        LOG.log(System.Logger.Level.INFO, "Heard " + what + ".");
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws ServletException {
        try {
            response.getWriter().print(fireAndCommit(request.getQueryString()));
        } catch (Exception failure) {
            throw new ServletException(failure);
        }
    }

    private String fireAndCommit(String sample) throws Exception {
        transaction.begin();
        try {
            fire(sample, Events.sample(sample));
        } catch (IllegalArgumentException refused) {
            transaction.rollback();
            return refused.getMessage();
        }
        transaction.commit();
        return "stored";
    }

    @SuppressWarnings("unchecked")
    private void fire(String sample, Object event) {
        // CDI must be told the type arguments of a generic event.
        if (event instanceof Events.Box<?>) {
            boxes.fire((Events.Box<Events.Phone>) event);
        } else if (event instanceof Events.Changed<?> || sample.endsWith("ByHand")) {
            publisher.publish(OutgoingEvent.of("changes", event.getClass().getSimpleName(), event));
        } else {
            events.fire(event);
        }
    }
}
