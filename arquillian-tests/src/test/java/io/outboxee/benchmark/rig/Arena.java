package io.outboxee.benchmark.rig;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.outboxee.benchmark.app.Controls;
import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Fulfilment;
import io.outboxee.benchmark.app.Messages.Consumer;
import io.outboxee.benchmark.app.Messages.Contender;
import io.outboxee.benchmark.app.Messages.Race;
import io.outboxee.benchmark.app.Messages.Work;
import io.outboxee.benchmark.app.Pools;
import io.outboxee.benchmark.db.Address;
import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.db.Rows;
import io.outboxee.benchmark.subscribed.Consumers;
import io.outboxee.benchmark.subscribed.RacingOutbox;
import io.outboxee.internal.console.ConsoleMount;
import io.outboxee.it.harness.Application;
import io.outboxee.servers.Build;
import io.outboxee.servers.Launch;
import io.outboxee.servers.Pool;
import io.outboxee.servers.Product;
import io.outboxee.servers.Server;
import io.outboxee.servers.User;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.axonframework.eventhandling.EventProcessor;
import org.axonframework.eventsourcing.eventstore.EmbeddedEventStore;
import org.axonframework.modelling.command.Repository;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.slf4j.Logger;

/** One database and the servers on it, each started when first needed and shared by all measures. */
public final class Arena implements AutoCloseable {

    /** Where the application writes. */
    public static final String MAIN_TABLE = "firefly_eda_outbox";

    /** Seeded afresh for each turn. */
    public static final String DRAIN_TABLE = "drain_outbox";

    /** Shared by all outbox tables. */
    public static final String INBOX = "firefly_eda_inbox";

    /** Who may use the console. */
    public static final User OPERATOR = User.withRandomPassword("operator", "outbox-operator");

    // Every measure runs in the heap that the memory check allows.
    private static final List<String> JVM = List.of("-Xms512m", "-Xmx512m", "-XX:+ExitOnOutOfMemoryError");

    private final Options options;
    private final Database database;
    private final List<Server> servers = new ArrayList<>();
    private final LargeTable largeTable = new LargeTable(this);
    private @Nullable Node first;
    private @Nullable Server second;
    private @Nullable Node racing;

    public Arena(Options options, Address address) {
        this.options = options;
        database = Database.createOn(address);
    }

    public Options options() {
        return options;
    }

    public Database database() {
        return database;
    }

    public LargeTable largeTable() {
        return largeTable;
    }

    /** It consumes nothing until told to. */
    public Node node() {
        if (first == null) {
            first = deploy(start("benchmark"), "main", Map.of());
            createDrainTable();
        }
        return first;
    }

    /** A second process, with nothing deployed. */
    public Server secondServer() {
        if (second == null) {
            second = start("benchmark-2");
        }
        return second;
    }

    /** The application with the consumers that race Axon's. */
    public Node racingNode() {
        if (racing == null) {
            Map<String, String> config = new HashMap<>(Map.of("firefly.eda.database.table", "racing_outbox"));
            for (String name : new Race(Contender.OURS, Work.WAIT, 3).names()) {
                String prefix = "firefly.eda.database.subscription." + name;
                config.put(prefix + ".concurrency", String.valueOf(Race.WAITING_THREADS));
                config.put(prefix + ".retry.backoff-ms", String.valueOf(Race.RETRY_MILLIS));
            }
            racing = deployWithListeners("racing", config, Consumers.class, RacingOutbox.class);
            racing.tell(Command.CREATE_TABLE, new Consumer(Race.TABLE));
            racing.tell(Command.CREATE_AXON_TABLES, "");
        }
        return racing;
    }

    /** Deploys the application once more, with other settings. */
    public Node deploy(Server server, String name, Map<String, String> config) {
        return deploy(server, name, war(name, config, UnaryOperator.identity()));
    }

    /** Likewise on the first server, with these listeners in place of the usual one. */
    public Node deployWithListeners(String name, Map<String, String> config, Class<?>... listeners) {
        return deployWithoutListener(name, config, application -> application.with(listeners));
    }

    /** Likewise with anything else in its place. */
    public Node deployWithoutListener(String name, Map<String, String> config, UnaryOperator<Application> addition) {
        return deploy(node().server(), name, war(name, config, addition).deleteClass(Fulfilment.class));
    }

    /** Likewise on the first server, with the console behind a BASIC login. */
    public Node deployWithConsole(String name) {
        Map<String, String> config = Map.of("firefly.eda.database.console.role", OPERATOR.role());
        WebArchive war = war(name, config, application -> application.withLibrariesOf(ConsoleMount.class));
        return deploy(node().server(), name, war.setWebXML(new StringAsset("""
                <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
                  <login-config><auth-method>BASIC</auth-method></login-config>
                </web-app>
                """)));
    }

    private WebArchive war(String name, Map<String, String> config, UnaryOperator<Application> addition) {
        Application application = Application.named(name)
                .withPackageOf(Controls.class)
                .withLibrariesOf(
                        EmbeddedEventStore.class, EventProcessor.class, Repository.class, Publisher.class, Logger.class)
                .withLibrariesOf(ObjectMapper.class, JsonParser.class, JsonProperty.class, JavaTimeModule.class)
                .config("firefly.eda.provider", "database")
                .config("firefly.eda.database.connection", Pools.OURS)
                .config("firefly.eda.database.consumer.enabled", "false");
        options.config().forEach(application::config);
        config.forEach(application::config);
        return addition.apply(application).war();
    }

    private static Node deploy(Server server, String name, WebArchive archive) {
        Path war = Build.target().resolve("run").resolve(name + ".war");
        archive.as(ZipExporter.class).exportTo(war.toFile(), true);
        server.deploy(war);
        return new Node(server, name);
    }

    public void createDrainTable() {
        node().tell(Command.CREATE_TABLE, new Consumer(DRAIN_TABLE));
    }

    /** Rows as the application writes them. */
    public Rows rows(boolean ordered) {
        node().tell(Command.STORE, Rows.specimen(ordered));
        return new Rows(database, MAIN_TABLE);
    }

    private Server start(String name) {
        Product product = Product.selected();
        Console.say("Starting %s on %s", product, database.name());
        Address at = database.address();
        List<String> jvm = new ArrayList<>(JVM);
        jvm.addAll(options.jvmOptions());
        Server server = new Launch(product, name)
                .user(OPERATOR)
                .pool(Pool.shop(at.url(), at.user(), at.password()))
                .pool(new Pool("peers", at.url(), at.user(), at.password(), false))
                .commands(
                        switch (product) {
                            case PAYARA ->
                                "set resources.jdbc-connection-pool.peers.is-connection-validation-required=false";
                            case WILDFLY ->
                                "/subsystem=datasources/data-source=peers"
                                        + ":write-attribute(name=validate-on-match, value=false)";
                            case LIBERTY -> "";
                        })
                .jvmOptions(jvm.toArray(String[]::new))
                .start();
        servers.add(server);
        return server;
    }

    @Override
    public void close() throws SQLException {
        // Given JVM options may ask for a profile, which is written only at an orderly exit.
        servers.forEach(options.jvmOptions().isEmpty() ? Server::kill : Server::close);
        database.close();
    }
}
