package io.outboxee.it.crash.app;

import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

@WebServlet("/trap")
public class TrapServlet extends HttpServlet {

    @Inject
    Trap trap;

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) {
        trap.catchOne(request.getParameter("after"));
    }
}
