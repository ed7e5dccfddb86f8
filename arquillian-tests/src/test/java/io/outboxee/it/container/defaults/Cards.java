package io.outboxee.it.container.defaults;

import io.outboxee.EventPublisher;
import io.outboxee.OutgoingEvent;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Transactional;
import java.io.IOException;
import java.util.Map;

/** Publishes a secret, and answers with all that its caller is told of a failure. */
@WebServlet("/pay")
public class Cards extends HttpServlet {

    public static final String SECRET = "4111-1111-1111";

    private static final long serialVersionUID = 1L;

    @Inject
    transient Till till;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            till.pay();
        } catch (RuntimeException failure) {
            failure.printStackTrace(response.getWriter());
        }
    }

    @ApplicationScoped
    public static class Till {

        @Inject
        EventPublisher publisher;

        @Transactional
        public void pay() {
            publisher.publish(OutgoingEvent.of("cards", "ping", Map.of("card", SECRET)));
        }
    }
}
