package io.outboxee.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;

/** The databases that the tests can run on. */
public enum TestDatabase {
    SQLITE,
    H2,
    POSTGRESQL,
    MARIADB,
    MYSQL,
    MYSQL57,
    SQLSERVER;

    /** Makes an empty database. Skips or fails the test, as {@link TestServices#require} does, if there is no server. */
    public Scratch create() {
        String name = "outbox_" + UUID.randomUUID().toString().substring(0, 8);
        return switch (this) {
            case SQLITE -> sqlite();
            case H2 -> {
                String url = "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=10000";
                yield new Scratch(url, "sa", "", () -> execute(url, "sa", "", "SHUTDOWN"));
            }
            default -> onServer(name);
        };
    }

    public boolean isMySqlFamily() {
        return this == MARIADB || this == MYSQL || this == MYSQL57;
    }

    private Scratch onServer(String name) {
        String service = name().toLowerCase(Locale.ROOT);
        String serverUrl = TestServices.require(service);
        String user = TestServices.setting(service, "USER").orElse("");
        String password = TestServices.setting(service, "PASSWORD").orElse("");
        // latin1 shows up any table that inherits its character set.
        execute(
                serverUrl,
                user,
                password,
                "CREATE DATABASE " + name + (isMySqlFamily() ? " CHARACTER SET latin1" : ""));
        String url = this == SQLSERVER
                ? serverUrl.replaceAll("(?i);databaseName=[^;]*", "") + ";databaseName=" + name
                : serverUrl.replaceFirst("(//[^/?]+)[^?]*", "$1/" + name);
        String drop = "DROP DATABASE " + name + (this == POSTGRESQL ? " WITH (FORCE)" : "");
        return new Scratch(url, user, password, () -> execute(serverUrl, user, password, drop));
    }

    private static Scratch sqlite() {
        try {
            Path file = Files.createTempFile("outbox", ".db");
            return new Scratch(
                    "jdbc:sqlite:" + file + "?journal_mode=WAL&busy_timeout=30000&transaction_mode=IMMEDIATE",
                    "",
                    "",
                    () -> Stream.of("", "-wal", "-shm")
                            .forEach(suffix -> Path.of(file + suffix).toFile().delete()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void execute(String url, String user, String password, String sql) {
        try (Connection connection = DriverManager.getConnection(url, user, password);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    /** A database of one test's own, dropped on close. */
    public record Scratch(String url, String user, String password, Runnable drop) implements AutoCloseable {

        public Connection connect() throws SQLException {
            return DriverManager.getConnection(url, user, password);
        }

        @Override
        public void close() {
            drop.run();
        }
    }
}
