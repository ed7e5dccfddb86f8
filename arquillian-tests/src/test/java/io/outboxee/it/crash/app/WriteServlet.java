package io.outboxee.it.crash.app;

import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/** One transaction for each request. Answers 200 if it committed, and 409 if not or if that is unknown. */
@WebServlet("/write")
public class WriteServlet extends HttpServlet {

    @Inject
    Writes writes;

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) {
        boolean committed = writes.write(
                request.getParameter("key"),
                Integer.parseInt(request.getParameter("first")),
                Writes.Ending.valueOf(request.getParameter("ending")));
        response.setStatus(committed ? HttpServletResponse.SC_OK : HttpServletResponse.SC_CONFLICT);
    }
}
