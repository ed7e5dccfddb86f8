package io.outboxee.benchmark.db;

import io.outboxee.benchmark.app.Checkout;
import io.outboxee.benchmark.app.Ledger;
import io.outboxee.benchmark.app.Limit;
import io.outboxee.internal.store.jdbc.JdbcStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A database that the benchmark makes for itself and drops again. Nothing else on its server is written to. */
public abstract sealed class Database implements AutoCloseable permits PostgreSql, MySql, Sqlite {

    private final Address address;
    private final Connection connection;
    private final Runnable drop;
    private final Thread dropAtExit;

    Database(Address address, Runnable drop) {
        this.address = address;
        this.drop = drop;
        dropAtExit = new Thread(drop);
        Runtime.getRuntime().addShutdownHook(dropAtExit);
        connection = connect(address);
    }

    public static Database createOn(Address server) {
        String name = "outbox_benchmark_" + UUID.randomUUID().toString().substring(0, 8);
        Database database = switch (server.driver()) {
            case "postgresql" -> new PostgreSql(create(server, name), dropping(server, name + " WITH (FORCE)"));
            case "mysql", "mariadb" -> new MySql(create(server, name), dropping(server, name));
            default -> Sqlite.inFile(name);
        };
        database.execute("CREATE TABLE " + Checkout.ORDERS + " (id " + database.identity()
                + " PRIMARY KEY, number INTEGER NOT NULL, address VARCHAR(200) NOT NULL)");
        database.execute("CREATE TABLE " + Ledger.TABLE + " (id " + database.identity()
                + " PRIMARY KEY, number INTEGER NOT NULL, customer VARCHAR(200) NOT NULL)");
        database.createTablesOfLimit();
        return database;
    }

    public final Address address() {
        return address;
    }

    /** Such as {@code PostgreSQL}. */
    public abstract String name();

    /** The version, and the settings that decide durability and caching. */
    public abstract String describe();

    /** Empties a table and starts its ids again. What a contender left there to be cleaned up goes with it. */
    public abstract void clear(String table);

    /** The same under a running consumer. The ids go on, as that may remember how far it has come. */
    public void emptyLive(String table) {
        execute("DELETE FROM " + table);
    }

    /** Brings the statistics up to date. */
    public abstract void analyze(String table);

    /** Returns once earlier writes to the table have stopped causing work. */
    public abstract void settle(String table);

    /** Lets the server clean a table up as it goes, which otherwise it does only between turns. */
    public void allowBackgroundWork(String table, boolean allowed) {}

    /** How many bytes the server has ever written to its log; 0 if it does not say. */
    public long loggedBytes() {
        return 0;
    }

    /** Runs a large load with the secondary indexes dropped, and then builds them again. */
    public abstract void withoutIndexes(String table, Runnable load);

    abstract String identity();

    abstract String schemaFolder();

    /** A query of one column, {@code n}, from the first number to the last. */
    String numbers(int first, int last) {
        return "WITH RECURSIVE s (n) AS (SELECT " + first + " UNION ALL SELECT n + 1 FROM s WHERE n < " + last
                + ") SELECT n FROM s";
    }

    /** An expression that makes a UUID of {@code n}, scattered as random ones are. */
    abstract String uuid();

    String concat(List<String> expressions) {
        return "CONCAT(" + String.join(", ", expressions) + ")";
    }

    String json(String text) {
        return text;
    }

    /** A transaction that sees the database as it is now, until it is closed. */
    public final Connection holdSnapshot() throws SQLException {
        Connection reader = connect(address);
        reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        reader.setAutoCommit(false);
        try (Statement statement = reader.createStatement()) {
            statement.execute("SELECT COUNT(*) FROM " + Checkout.ORDERS);
        }
        return reader;
    }

    public final String eventIdOf(int number) {
        return text("SELECT " + uuid() + " FROM (SELECT " + number + " AS n) one");
    }

    public final long count(String table, String status) {
        return Long.parseLong(text("SELECT COUNT(*) FROM " + table + " WHERE status = '" + status + "'"));
    }

    public final String text(String query) {
        return rows(query).get(0).get(0);
    }

    public final void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage() + ", in: " + sql, e);
        }
    }

    final List<List<String>> rows(String query) {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage() + ", in: " + query, e);
        }
    }

    @Override
    public final void close() throws SQLException {
        connection.close();
        Runtime.getRuntime().removeShutdownHook(dropAtExit);
        drop.run();
    }

    void createTablesOfLimit() {

        createSharedTable(Limit.LARAFLY_TABLE);
        execute("CREATE INDEX larafly_pending_idx ON " + Limit.LARAFLY_TABLE + " (status, created_at)");
        execute("CREATE INDEX larafly_channel_status_idx ON " + Limit.LARAFLY_TABLE + " (channel, status)");
    }

    // Our first two migrations make LaraFly's columns and its claim index.
    private void createSharedTable(String table) {
        for (String file : List.of("V1__outbox.sql", "V2__leases.sql")) {
            try (InputStream in =
                    JdbcStore.class.getResourceAsStream("/io/outboxee/schema/" + schemaFolder() + "/" + file)) {
                String script = new String(in.readAllBytes(), StandardCharsets.UTF_8).replaceAll("--.*", "");
                for (String statement : script.strip().split(";")) {
                    execute(statement.replace("firefly_eda_outbox", table));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static Address create(Address server, String name) {
        executeOn(server, "CREATE DATABASE " + name);
        return server.withDatabase(name);
    }

    private static Runnable dropping(Address server, String name) {
        return () -> executeOn(server, "DROP DATABASE " + name);
    }

    private static void executeOn(Address server, String sql) {
        try (Connection connection = connect(server);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage() + ", in: " + sql, e);
        }
    }

    private static Connection connect(Address address) {
        try {
            return DriverManager.getConnection(address.url(), address.user(), address.password());
        } catch (SQLException e) {
            throw new IllegalStateException("No connection to " + address + ": " + e.getMessage(), e);
        }
    }
}
