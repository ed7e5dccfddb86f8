package io.outboxee.it.crash;

import io.outboxee.it.crash.app.Trap;
import io.outboxee.servers.Pool;
import io.outboxee.testing.TcpProxy;
import io.outboxee.testing.TestDatabase;
import io.outboxee.testing.TestDatabase.Scratch;
import io.outboxee.testing.TestServices;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * The database that the nodes share, and the best way there is to take it from them.
 *
 * @param nodeUrl how the nodes reach it
 * @param outage takes it away for a while, and returns when it is back
 */
record CrashDatabase(Scratch direct, String nodeUrl, String outageName, Runnable outage) implements AutoCloseable {

    private static final int DOWN_SECONDS = 3;

    /** The one that {@code -Dcrash.url} names; else a private PostgreSQL; else a new one on the tests' PostgreSQL. */
    static CrashDatabase choose() throws IOException {
        Optional<String> url = property("crash.url");
        if (url.isPresent()) {
            Scratch given = new Scratch(
                    url.get(), property("crash.user").orElse(""), System.getProperty("crash.password", ""), () -> {});
            return property("crash.restart")
                    .map(command -> restartedBy(command, given))
                    .orElseGet(() -> url.get().startsWith("jdbc:sqlite:") ? embedded(given) : behindProxy(given));
        }
        Optional<String> programs = TestServices.setting("postgresql", "BIN");
        return programs.isPresent()
                ? restartable(new PrivatePostgres(Path.of(programs.get())))
                : behindProxy(TestDatabase.POSTGRESQL.create());
    }

    private static CrashDatabase restartable(PrivatePostgres postgres) {
        Scratch database = new Scratch(postgres.url(), PrivatePostgres.USER, postgres.password, postgres::close);
        return new CrashDatabase(database, database.url(), "crashed and restarted a private PostgreSQL", () -> {
            postgres.crash();
            Trap.hold(DOWN_SECONDS);
            postgres.start();
        });
    }

    private static CrashDatabase restartedBy(String command, Scratch database) {
        return new CrashDatabase(
                database, database.url(), "ran the restart command", () -> Commands.run(List.of("sh", "-c", command)));
    }

    private static CrashDatabase embedded(Scratch database) {
        return new CrashDatabase(database, database.url(), "restarted nothing: SQLite has no server", () -> {});
    }

    private static CrashDatabase behindProxy(Scratch database) {
        TcpProxy proxy = TcpProxy.to(database.url());
        Scratch closing = new Scratch(database.url(), database.user(), database.password(), () -> {
            proxy.close();
            database.close();
        });
        return new CrashDatabase(
                closing, proxy.reroute(database.url()), "cut every connection at a proxy; no real restart", () -> {
                    proxy.cut();
                    Trap.hold(DOWN_SECONDS);
                    proxy.restore();
                });
    }

    private static Optional<String> property(String name) {
        return Optional.ofNullable(System.getProperty(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    Pool pool() {
        return Pool.shop(nodeUrl, direct.user(), direct.password());
    }

    String provider() {
        return isPostgresql() ? "postgres" : "database";
    }

    boolean isPostgresql() {
        return nodeUrl.startsWith("jdbc:postgresql:");
    }

    /** Nodes send no heartbeats on SQLite. */
    boolean allowsEarlyTakeover() {
        return !nodeUrl.startsWith("jdbc:sqlite:");
    }

    String version() throws SQLException {
        try (Connection connection = direct.connect()) {
            return connection.getMetaData().getDatabaseProductName() + " "
                    + connection.getMetaData().getDatabaseProductVersion();
        }
    }

    @Override
    public void close() {
        direct.close();
    }
}
