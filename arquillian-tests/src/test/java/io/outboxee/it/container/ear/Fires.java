package io.outboxee.it.container.ear;

import io.outboxee.EventPublisher;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Instant;

/** Publishes one event in the WAR, and has the EJB module save an aggregate that records another. */
@WebServlet("/fire")
public class Fires extends HttpServlet {

    private static final long serialVersionUID = 1L;

    @Inject
    transient EventPublisher publisher;

    @Inject
    transient Shipments shipments;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        publisher.publishNow(new Across("in-the-war", Instant.now()));
        shipments.open("in-the-ejb-jar");
    }
}
