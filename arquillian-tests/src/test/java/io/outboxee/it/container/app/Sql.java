package io.outboxee.it.container.app;

import io.outboxee.internal.platform.liberty.Liberty;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;
import org.eclipse.microprofile.config.ConfigProvider;

/** Plain JDBC on one of the application's data sources. The table {@code work} stands for business data. */
public record Sql(String connection) {

    public static Sql main() {
        return new Sql(ConfigProvider.getConfig().getValue("firefly.eda.database.connection", String.class));
    }

    public static Sql extra() {
        return new Sql(ConfigProvider.getConfig().getValue("firefly.eda.database.extra-connections", String.class));
    }

    public void work(String id) {
        run("INSERT INTO work (id) VALUES (?)", id);
    }

    /**
     * On PostgreSQL, makes this transaction's {@code COMMIT} store nothing, and fail so that the server cannot tell it from
     * one whose answer was lost. For a plain pool that takes the state that the driver gives in a crash. An XA connection is
     * really ended, or its pool would lend it again, halfway through this transaction.
     */
    public void loseConnectionAtCommit() {
        String failure = connection.endsWith("xa")
                ? "PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(30)"
                : "RAISE connection_failure";
        run("""
                CREATE TEMPORARY TABLE fatal (n INTEGER);
                CREATE FUNCTION pg_temp.fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN %s; END';
                CREATE CONSTRAINT TRIGGER fail AFTER INSERT ON fatal INITIALLY DEFERRED
                    FOR EACH ROW EXECUTE FUNCTION pg_temp.fail();
                INSERT INTO fatal VALUES (1)
                """.formatted(failure));
    }

    public List<String> workDone(String prefix) {
        return run("SELECT id FROM work WHERE id LIKE ? ORDER BY id", prefix + "%");
    }

    /** A column of the outbox rows whose event id starts so, oldest first. */
    public List<String> outbox(String column, String prefix) {
        return run("SELECT " + column + " FROM firefly_eda_outbox WHERE event_id LIKE ? ORDER BY id", prefix + "%");
    }

    /** The first column of the result, if there is one. */
    public List<String> run(String sql, String... parameters) {
        List<String> column = new ArrayList<>();
        scope().execute(() -> column.addAll(query(sql, parameters)));
        return column;
    }

    // On Liberty, the test's request would keep SQLite's only connection while it waits for the outbox.
    private static Executor scope() {
        if (System.getProperty("wlp.install.dir") == null) {
            return Runnable::run;
        }
        try {
            TransactionSynchronizationRegistry registry =
                    InitialContext.doLookup("java:comp/TransactionSynchronizationRegistry");
            return registry.getTransactionStatus() == Status.STATUS_NO_TRANSACTION
                    ? Liberty.perTask(InitialContext.doLookup("java:comp/DefaultContextService"))
                    : Runnable::run;
        } catch (NamingException missing) {
            throw new IllegalStateException(missing);
        }
    }

    private List<String> query(String sql, String... parameters) {
        try (Connection open = InitialContext.<DataSource>doLookup(connection).getConnection();
                PreparedStatement statement = open.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setString(i + 1, parameters[i]);
            }
            List<String> values = new ArrayList<>();
            if (statement.execute()) {
                try (ResultSet rows = statement.getResultSet()) {
                    while (rows.next()) {
                        values.add(rows.getString(1));
                    }
                }
            }
            return values;
        } catch (SQLException | NamingException e) {
            throw new IllegalStateException(sql, e);
        }
    }
}
