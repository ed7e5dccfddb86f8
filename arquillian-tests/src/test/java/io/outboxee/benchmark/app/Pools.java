package io.outboxee.benchmark.app;

import java.sql.Connection;
import java.sql.SQLException;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** The server's two pools on the one database. */
public final class Pools {

    /** As {@code server-config} defines it. */
    public static final String OURS = "jdbc/shop";

    /** The same without validation, for the bare loops. */
    public static final String PEERS = "jdbc/peers";

    private Pools() {}

    /** By a lookup, as WildFly takes such a name in {@code @Resource} for one of the application's own. */
    public static DataSource named(String name) {
        try {
            return InitialContext.doLookup(name);
        } catch (NamingException e) {
            throw new IllegalStateException(e);
        }
    }

    static String productOf(DataSource dataSource) {
        try (Connection connection = dataSource.getConnection()) {
            return connection.getMetaData().getDatabaseProductName();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
