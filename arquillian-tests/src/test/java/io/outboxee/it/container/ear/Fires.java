package io.outboxee.it.container.ear;

import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Instant;

/** Fires one event in the WAR, and has the EJB module fire another. */
@WebServlet("/fire")
public class Fires extends HttpServlet {

    private static final long serialVersionUID = 1L;

    @Inject
    transient Event<Across> events;

    @Inject
    transient EjbModule ejbModule;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        events.fire(new Across("in-the-war", Instant.now()));
        ejbModule.fire("in-the-ejb-jar");
    }
}
