package io.outboxee.it.crash.app;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** Takes {@code most} connections or all that the pool gives, keeps them for {@code seconds}, and says how many. */
@WebServlet("/pool")
public class PoolServlet extends HttpServlet {

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        try {
            List<Connection> taken = take(
                    InitialContext.doLookup(request.getParameter("name")),
                    Integer.parseInt(request.getParameter("most")));
            Trap.hold(Integer.parseInt(request.getParameter("seconds")));
            for (Connection connection : taken) {
                connection.close();
            }
            response.getWriter().print(taken.size());
        } catch (NamingException | SQLException e) {
            throw new ServletException(e);
        }
    }

    private static List<Connection> take(DataSource pool, int most) {
        List<Connection> taken = new ArrayList<>();
        try {
            while (taken.size() < most) {
                taken.add(pool.getConnection());
            }
            return taken;
        } catch (SQLException exhausted) {
            return taken;
        }
    }
}
