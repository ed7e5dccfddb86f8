package io.outboxee.it.harness;

import io.outboxee.servers.Build;
import io.outboxee.servers.DeploymentFailed;
import io.outboxee.servers.Http;
import io.outboxee.servers.Launch;
import io.outboxee.servers.Pool;
import io.outboxee.servers.Product;
import io.outboxee.servers.Server;
import io.outboxee.servers.User;
import io.outboxee.testing.TcpProxy;
import io.outboxee.testing.TestDatabase;
import io.outboxee.testing.TestDatabase.Scratch;
import io.outboxee.testing.TestServices;
import jakarta.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;

/** The one server that all test classes share, started on first use. For the client side of a test. */
public final class TestServer {

    public static final User OPERATOR = User.withRandomPassword("operator", "outbox-operator");
    public static final User CLERK = User.withRandomPassword("clerk", "clerk");

    /** The JNDI name of a factory of virtual threads, on Payara 7. */
    public static final String VIRTUAL_THREADS = "concurrent/virtual";

    private static TestServer shared;

    private final Map<Database, Scratch> databases = new EnumMap<>(Database.class);
    private final Server server;
    private TcpProxy proxy;
    private int logStart;

    private TestServer() {
        Runtime.getRuntime().addShutdownHook(new Thread(this::discard));
        Product product = Product.selected();
        Launch launch = new Launch(product, "tests").user(OPERATOR).user(CLERK);
        launch.moreJvmOptions("-Xmx2g", "-Dserver=" + System.getProperty("server", "payara"));
        for (Database database : Database.values()) {
            if (database.kind == TestDatabase.SQLITE
                    || TestServices.setting(database.service(), "URL").isPresent()) {
                launch.pool(create(database));
            }
        }
        if (Product.isPayara7()) {
            launch.commands("create-managed-thread-factory --usevirtualthreads=true " + VIRTUAL_THREADS);
        }
        if (product == Product.WILDFLY) {
            // Some tests leave commits unfinished. Recovery would warn of them in the log that a later test reads.
            launch.moreJvmOptions("-DRecoveryEnvironmentBean.periodicRecoveryPeriod=86400");
            launch.commands(read(Build.projectFile("arquillian-tests/src/test/resources/messaging.cli")));
        }
        if (product == Product.LIBERTY) {
            launch.commands(libertyExtras());
        }
        server = launch.start();
    }

    public static String libertyExtras() {
        return read(Build.projectFile("arquillian-tests/src/test/resources/liberty.xml"));
    }

    public static synchronized TestServer get() {
        if (shared == null) {
            shared = new TestServer();
        }
        return shared;
    }

    private Pool create(Database database) {
        Scratch scratch = database.kind.create();
        databases.put(database, scratch);
        String url = scratch.url();
        if (database == Database.PROXIED_POSTGRESQL) {
            proxy = TcpProxy.to(url);
            url = proxy.reroute(url);
        }
        return new Pool(database.poolName(), url, scratch.user(), scratch.password(), database.isXa(), database.fault);
    }

    private void discard() {
        if (server != null) {
            server.kill();
        }
        databases.values().forEach(Scratch::close);
    }

    /** Empties the databases, restores the proxy and starts {@link #log()} afresh. Runs before each Arquillian class. */
    public void reset() {
        if (proxy != null) {
            proxy.restore();
        }
        databases.keySet().forEach(this::dropTables);
        logStart = server.logLength();
    }

    private void dropTables(Database database) {
        try (Connection connection = connect(database);
                Statement statement = connection.createStatement()) {
            if (database.service().equals("postgresql")) {
                statement.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
                return;
            }
            List<String> tables = new ArrayList<>();
            try (ResultSet found = connection
                    .getMetaData()
                    .getTables(connection.getCatalog(), connection.getSchema(), "%", new String[] {"TABLE"})) {
                while (found.next()) {
                    tables.add(found.getString("TABLE_NAME"));
                }
            }
            for (String table : tables) {
                statement.execute("DROP TABLE " + table);
            }
        } catch (SQLException e) {
            throw new IllegalStateException("Could not empty " + database, e);
        }
    }

    /** Deploys by hand, for a test of deployment itself. Closing the result undeploys. */
    public Deployed deploy(Archive<?> archive) {
        server.deploy(export(archive));
        return () -> undeploy(archive);
    }

    public void undeploy(Archive<?> archive) {
        server.undeploy(archive.getName());
    }

    /** Tries an archive that must not deploy, and gives what the server logged about it. */
    public String refusal(Archive<?> archive) {
        try {
            deploy(archive).close();
        } catch (DeploymentFailed refused) {
            return refused.getMessage();
        }
        throw new AssertionError(archive.getName() + " was deployed");
    }

    /** What the server has logged since {@link #reset()}. */
    public String log() {
        return server.logFrom(logStart);
    }

    /** The readiness check with this name: its {@code status} and {@code data}. */
    public JsonObject readiness(String check) {
        JsonObject report = Http.get(server.readiness()).json();
        return report.getJsonArray("checks").getValuesAs(JsonObject.class).stream()
                .filter(found -> found.getString("name").equals(check))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No check named " + check + " in " + report));
    }

    /** The address of a path. A WAR's context root is its name. */
    public URI uri(String path) {
        return server.uri(path);
    }

    /** A connection that bypasses the server, its pools and the proxy. */
    public Connection connect(Database database) throws SQLException {
        return databases.get(database).connect();
    }

    /** What stands between the server and {@link Database#PROXIED_POSTGRESQL}. */
    public TcpProxy proxy() {
        return proxy;
    }

    /** Writes an archive to a file of its name, as {@link Server#deploy} needs it. */
    public static Path export(Archive<?> archive) {
        try {
            Path file = Files.createDirectories(Build.ownFolder("archives")).resolve(archive.getName());
            archive.as(ZipExporter.class).exportTo(file.toFile(), true);
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** An archive that is deployed until this is closed. */
    public interface Deployed extends AutoCloseable {
        @Override
        void close();
    }
}
