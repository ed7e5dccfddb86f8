package io.outboxee.internal.postgres;

import io.outboxee.internal.log.LogText;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;

/** A notification channel on one data source. */
final class Channel {

    private static final System.Logger LOG = System.getLogger(Channel.class.getName());

    private final String source;
    private final DataSource dataSource;
    private final String name;
    private final String signature;
    private final AtomicBoolean warned = new AtomicBoolean();
    private volatile boolean foreign;

    Channel(String source, DataSource dataSource, String name, String signature) {
        this.source = source;
        this.dataSource = dataSource;
        this.name = name;
        this.signature = signature;
    }

    /** The payload of this node's notifications, by which it knows its own. */
    String signature() {
        return signature;
    }

    /** The name for LISTEN, which takes no parameter. */
    String identifier() {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Whether the database has turned out not to be PostgreSQL. */
    boolean isForeign() {
        return foreign;
    }

    Connection connect() throws SQLException {
        Connection connection = dataSource.getConnection();
        try {
            String product = connection.getMetaData().getDatabaseProductName();
            if (!product.equals("PostgreSQL")) {
                foreign = true;
                warnOnce("the database is " + product);
                throw new SQLFeatureNotSupportedException(product + " has no NOTIFY");
            }
            return connection;
        } catch (SQLException | RuntimeException failure) {
            connection.close();
            throw failure;
        }
    }

    void send() throws SQLException {
        try (Connection connection = connect();
                PreparedStatement statement = connection.prepareStatement("SELECT pg_notify(?, ?)")) {
            statement.setString(1, name);
            statement.setString(2, signature);
            statement.execute();
            commit(connection);
        }
    }

    void warnOnce(String reason) {
        if (warned.compareAndSet(false, true)) {
            LOG.log(
                    Level.WARNING,
                    "LISTEN is not possible on " + LogText.quote(source) + ": " + reason
                            + ". The outbox finds other nodes' events by polling");
        }
    }

    static void commit(Connection connection) throws SQLException {
        if (!connection.getAutoCommit()) {
            connection.commit();
        }
    }
}
