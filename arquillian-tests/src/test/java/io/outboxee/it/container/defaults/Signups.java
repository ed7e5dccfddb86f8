package io.outboxee.it.container.defaults;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.EventPublisher;
import io.outboxee.OutgoingEvent;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Transactional;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** Saves a business row and its event in one transaction. */
@WebServlet("/sign-up")
public class Signups extends HttpServlet {

    /** While this variable is set, no call of the listener ends. */
    public static final String HANG = "SIGNUPS_HANG";

    private static final long serialVersionUID = 1L;
    private static final System.Logger LOG = System.getLogger(Signups.class.getName());

    @Inject
    transient Desk desk;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        desk.signUp(request.getParameter("id"));
    }

    @ApplicationScoped
    public static class Desk {

        @PersistenceContext
        EntityManager entities;

        @Inject
        EventPublisher publisher;

        @Transactional
        public void signUp(String id) {
            entities.persist(new Signup(id));
            publisher.publish(OutgoingEvent.of("users", "signed-up", Map.of()).withId(id));
        }

        @EventListener(value = "signed-up", id = "welcome")
        public void welcome(EventEnvelope event) throws InterruptedException {
            if (System.getenv(HANG) != null) {
                new CountDownLatch(1).await();
            }
            LOG.log(System.Logger.Level.INFO, "Welcomed " + event.eventId() + ".");
        }
    }
}
