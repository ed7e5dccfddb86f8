package io.outboxee.internal.broker;

import com.zaxxer.hikari.HikariDataSource;
import io.outboxee.internal.sql.ClaimStrategy;
import io.outboxee.internal.sql.NewRow;
import io.outboxee.internal.sql.SchemaMode;
import io.outboxee.internal.sql.Store;
import io.outboxee.internal.sql.StoreSettings;
import io.outboxee.internal.sql.TableName;
import io.outboxee.testing.TestDatabase;
import io.outboxee.testing.TestDatabase.Scratch;
import io.outboxee.testing.TestServices;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** An outbox table for one test: on PostgreSQL where the environment has it, and on SQLite elsewhere. */
final class RelayTable implements AutoCloseable {

    private static final StoreSettings SETTINGS =
            new StoreSettings(TableName.DEFAULT, "firefly_eda_events", ClaimStrategy.AUTO, SchemaMode.MIGRATE);

    private final Scratch database = TestServices.setting("postgresql", "URL").isPresent()
            ? TestDatabase.POSTGRESQL.create()
            : TestDatabase.SQLITE.create();
    private final HikariDataSource pool = connect(new HikariDataSource());
    private final Store store = storeOn(pool, Clock.systemUTC());

    RelayTable() throws SQLException {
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

    static Store storeOn(DataSource dataSource, Clock clock) {
        return new Store("jdbc/shop", dataSource, SETTINGS, clock);
    }

    void write(List<NewRow> rows) throws SQLException {
        store.insert(rows);
    }

    /** As a receiver's {@code Inbox} does. */
    boolean firstTime(String eventId) throws SQLException {
        return store.firstTime("receiver", eventId);
    }

    int count(String condition) throws SQLException {
        return Integer.parseInt(select("COUNT(*)", condition).get(0));
    }

    List<String> select(String column, String condition) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows =
                        statement.executeQuery("SELECT " + column + " FROM firefly_eda_outbox WHERE " + condition)) {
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
