package io.outboxee.internal.broker;

import com.zaxxer.hikari.HikariDataSource;
import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.config.SchemaMode;
import io.outboxee.internal.config.StoreSettings;
import io.outboxee.internal.config.TableName;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.testing.TestDatabase;
import io.outboxee.testing.TestDatabase.Scratch;
import io.outboxee.testing.TestServices;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** An outbox table for one test: on PostgreSQL where the environment has it, and on SQLite elsewhere. */
public final class RelayTable implements AutoCloseable {

    private static final StoreSettings SETTINGS = new StoreSettings(
            TableName.DEFAULT, "firefly_eda_events", ClaimStrategy.AUTO, SchemaMode.MIGRATE, Duration.ofSeconds(30));

    private static final String COLUMNS =
            "event_id, destination, status, attempts, error_message, claimed_by, claimed_until";

    /** Each event as the relay's copy has it, or else as its outbox row does. */
    private static final String EVENTS =
            "SELECT outbox_id AS id, " + COLUMNS + " FROM firefly_eda_deliveries UNION ALL SELECT id, " + COLUMNS
                    + " FROM firefly_eda_outbox o WHERE NOT EXISTS (SELECT 1 FROM firefly_eda_deliveries d WHERE d.outbox_id = o.id)";

    private final Scratch database = TestServices.setting("postgresql", "URL").isPresent()
            ? TestDatabase.POSTGRESQL.create()
            : TestDatabase.SQLITE.create();
    private final HikariDataSource pool = connect(new HikariDataSource());
    private final JdbcStore store = storeOn(pool, Clock.systemUTC());

    public RelayTable() throws SQLException {
        store.prepare();
    }

    <P extends HikariDataSource> P connect(P newPool) {
        newPool.setJdbcUrl(database.url());
        newPool.setUsername(database.user());
        newPool.setPassword(database.password());
        newPool.setMaximumPoolSize(4);
        newPool.setMinimumIdle(1);
        return newPool;
    }

    static JdbcStore storeOn(DataSource dataSource, Clock clock) {
        return new JdbcStore("jdbc/shop", dataSource, SETTINGS, clock, Runnable::run);
    }

    public void write(List<NewRow> rows) throws SQLException {
        store.insert(rows);
    }

    /** As a receiver's {@code Inbox} does. */
    boolean firstTime(String eventId) throws SQLException {
        return store.firstTime("receiver", eventId);
    }

    public int count(String condition) throws SQLException {
        return Integer.parseInt(select("COUNT(*)", condition).get(0));
    }

    public List<String> select(String column, String condition) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows =
                        statement.executeQuery("SELECT " + column + " FROM (" + EVENTS + ") e WHERE " + condition)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    @Override
    public void close() {
        pool.close();
        database.close();
    }
}
