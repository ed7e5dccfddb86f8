package io.outboxee.contract;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/** Real connections, with a test standing between them and the code that uses them. */
final class Connections {

    private Connections() {}

    /** Always hands out this connection and never closes it, as a JTA transaction does. */
    static DataSource enlisted(Connection connection) {
        return source(() -> intercept(
                Connection.class,
                (method, arguments) -> method.getName().equals("close") ? null : call(connection, method, arguments)));
    }

    /** Shows the watcher each statement as it is prepared, and each commit just before and after it. It may throw. */
    static DataSource watched(DataSource pool, Watcher watcher) {
        return source(() -> {
            Connection connection = pool.getConnection();
            return intercept(Connection.class, (method, arguments) -> {
                boolean commit = method.getName().equals("commit");
                if (commit || method.getName().equals("prepareStatement")) {
                    watcher.sees(commit ? "COMMIT" : (String) arguments[0]);
                }
                Object result = call(connection, method, arguments);
                if (commit) {
                    watcher.sees("COMMITTED");
                }
                return method.getName().equals("createStatement") ? watched((Statement) result, watcher) : result;
            });
        });
    }

    private static Statement watched(Statement statement, Watcher watcher) {
        return intercept(Statement.class, (method, arguments) -> {
            if (method.getName().startsWith("execute")) {
                watcher.sees((String) arguments[0]);
            }
            return call(statement, method, arguments);
        });
    }

    static DataSource source(Opener opener) {
        return intercept(DataSource.class, (method, arguments) -> opener.open());
    }

    static <T> T intercept(Class<T> type, Interceptor interceptor) {
        return type.cast(Proxy.newProxyInstance(
                Connections.class.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> interceptor.answer(method, arguments)));
    }

    static Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    interface Watcher {
        void sees(String sql) throws SQLException;
    }

    interface Opener {
        Connection open() throws SQLException;
    }

    interface Interceptor {
        Object answer(Method method, Object[] arguments) throws Throwable;
    }
}
