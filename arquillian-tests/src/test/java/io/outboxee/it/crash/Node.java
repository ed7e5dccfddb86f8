package io.outboxee.it.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.servers.Http;
import io.outboxee.servers.Launch;
import io.outboxee.servers.Pool;
import io.outboxee.servers.Product;
import io.outboxee.servers.Server;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;

/** A server with the crash application, which keeps its address from one life to the next. */
final class Node implements AutoCloseable {

    private final String name;
    private final Pool pool;
    private final Path war;
    private final int port = Server.freePort();
    private int lives;
    private Server server;

    Node(String name, Pool pool, Path war) {
        this.name = name;
        this.pool = pool;
        this.war = war;
    }

    void start() {
        Product product = Product.selected();
        // A short wait, so that an exhausted pool throws rather than merely delays.
        String shortWait = switch (product) {
            case PAYARA -> "set resources.jdbc-connection-pool.shop.max-wait-time-in-millis=1000";
            case WILDFLY ->
                "/subsystem=datasources/data-source=shop:write-attribute(name=blocking-timeout-wait-millis, value=1000)";
            case LIBERTY -> "<variable name=\"shop.wait\" value=\"1s\"/>";
        };
        server = new Launch(product, "crash-" + name + ++lives)
                .port(port)
                .pool(pool)
                .commands(shortWait)
                .start();
        deploy();
    }

    void deploy() {
        server.deploy(war);
    }

    void undeploy() {
        server.undeploy(war.getFileName().toString());
    }

    boolean isCopying() {
        return Boolean.parseBoolean(Http.get(uri("/copying")).body());
    }

    /** How the tokens of its leases begin, in its present or last life. */
    String tokenPrefix() {
        return server.process().pid() + "@";
    }

    String log() {
        return server.log();
    }

    URI uri(String path) {
        return URI.create("http://127.0.0.1:" + port + "/crash" + path);
    }

    /** Returns while a listener on this node has noted {@code what} and has yet to return. */
    void awaitDeliveryInProgress(String what) {
        assertThat(Http.post(uri("/trap?after=" + what), "").status())
                .as("a delivery on node " + name)
                .isEqualTo(200);
    }

    /** Holds all that the pool gives, and says how many connections that was. */
    int exhaustPool(int seconds) {
        return Integer.parseInt(Http.post(uri("/pool?name=" + pool + "&most=1000&seconds=" + seconds), "")
                .body());
    }

    void signal(String signal) {
        Commands.run(
                List.of("sh", "-c", "kill -" + signal + " " + server.process().pid()));
    }

    void kill() {
        server.kill();
    }

    @Override
    public void close() {
        if (server != null) {
            kill();
        }
    }

    @Override
    public String toString() {
        return "node " + name;
    }
}
