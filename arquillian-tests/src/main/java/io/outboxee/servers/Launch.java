package io.outboxee.servers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Describes a server. It may be started again after its process has ended, each time with nothing deployed. */
public final class Launch {

    final Product product;
    final Path folder;
    final List<Pool> pools = new ArrayList<>();
    final List<User> users = new ArrayList<>();
    final List<String> commands = new ArrayList<>();
    final Map<String, String> environment = new HashMap<>();
    // Without the optimising compiler the code cache shrinks to 48 MB, and once deployments have filled that, nothing
    // more is compiled. The other sizes spare a starting server several full collections.
    List<String> jvmOptions = List.of(
            "-Xms512m",
            "-Xmx1g",
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=256m",
            "-XX:+UseSerialGC",
            "-XX:MetaspaceSize=384m");
    Path javaHome = defaultJavaHome();
    int port;
    final Path payaraMicro =
            Build.target().resolve(Product.isPayara7() ? "servers/payara-micro-7.jar" : "servers/payara-micro.jar");
    private boolean forEars;

    /** The name is that of its folder under {@code target/run}, which holds its files and {@code server.log}. */
    public Launch(Product product, String name) {
        this.product = product;
        this.folder =
                Build.ownFolder("run").resolve((Product.isPayara7() ? "payara7" : product.toString()) + "-" + name);
    }

    private static Path defaultJavaHome() {
        String usual = Product.isPayara7() ? System.getenv("OUTBOX_TEST_JDK21_HOME") : System.getProperty("java.home");
        String home = System.getProperty("server.java.home", usual);
        if (home == null) {
            throw new IllegalStateException("Payara 7 needs a JDK 21 or later. Name one in OUTBOX_TEST_JDK21_HOME");
        }
        return Path.of(home);
    }

    public Launch pool(Pool pool) {
        pools.add(pool);
        return this;
    }

    /** Adds a user to the realm that the server gives applications by default. */
    public Launch user(User user) {
        users.add(user);
        return this;
    }

    /** More set-up, after the data sources: post-boot commands for Payara, CLI commands for WildFly, XML for Liberty. */
    public Launch commands(String lines) {
        commands.add(lines);
        return this;
    }

    /** MicroProfile Config reads these too: {@code FIREFLY_EDA_PROVIDER} sets {@code firefly.eda.provider}. */
    public Launch environment(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    /** Replaces the defaults, which favour a quick start over peak speed. */
    public Launch jvmOptions(String... options) {
        jvmOptions = List.of(options);
        return this;
    }

    /** Adds to the JVM's options. A later one overrides an earlier one. */
    public Launch moreJvmOptions(String... options) {
        jvmOptions = Stream.concat(jvmOptions.stream(), Stream.of(options)).toList();
        return this;
    }

    /** By default, {@code -Dserver.java.home}, or else the JDK that runs this code; for Payara 7, the JDK 21. */
    public Launch javaHome(Path home) {
        javaHome = home;
        return this;
    }

    /** Takes Payara Server in place of Payara Micro, which deploys no EAR. Pools and commands do not apply to it. */
    public Launch forEars() {
        forEars = true;
        return this;
    }

    /** By default, a free one. */
    public Launch port(int httpPort) {
        port = httpPort;
        return this;
    }

    /** Returns once the server takes deployments. It listens on loopback only, and ends with this JVM at the latest. */
    public Server start() {
        Server server = switch (product) {
            case PAYARA -> forEars ? new PayaraServer(this) : new PayaraMicro(this);
            case WILDFLY -> new WildFly(this);
            case LIBERTY -> new Liberty(this);
        };
        server.start();
        return server;
    }
}
