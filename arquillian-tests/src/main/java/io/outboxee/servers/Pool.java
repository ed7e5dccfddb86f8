package io.outboxee.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;

/** A server's data source {@code jdbc/<name>}. The URL decides which file of {@code server-config} defines it. */
public record Pool(String name, String url, String user, String password, boolean xa, Fault fault) {

    public Pool(String name, String url, String user, String password, boolean xa) {
        this(name, url, user, password, xa, Fault.NONE);
    }

    /** The data source {@code jdbc/shop}, just as the files define it. */
    public static Pool shop(String url, String user, String password) {
        return new Pool("shop", url, user, password, false);
    }

    /** The word after {@code jdbc:}. */
    String driver() {
        return url.split(":", 3)[1];
    }

    Path driverJar() {
        try {
            return Build.locationOf(DriverManager.getDriver(url).getClass());
        } catch (SQLException e) {
            throw new IllegalArgumentException("There is no driver for the URL of jdbc/" + name, e);
        }
    }

    /** The text of its file. The files say "shop", so that word is replaced to give a server several. */
    String definition(Product product, String extension) throws IOException {
        Path file = Build.projectFile("server-config/" + product + "/" + driver() + (xa ? "-xa" : "") + extension);
        return fault.applyTo(Files.readString(file)).replace("shop", name).replace("SHOP", variablePrefix());
    }

    Map<String, String> environment() {
        String prefix = variablePrefix() + "_DB_";
        return Map.of(prefix + "URL", url, prefix + "USER", user, prefix + "PASSWORD", password);
    }

    private String variablePrefix() {
        return name.toUpperCase(Locale.ROOT);
    }

    @Override
    public String toString() {
        return "jdbc/" + name;
    }

    /** A mistake that an administrator can make in a pool's definition. */
    public enum Fault {
        NONE,
        JOINS_NO_TRANSACTION,
        SEVERAL_IMMEDIATE_CONNECTIONS;

        // Each server's file has just one of the spellings.
        String applyTo(String definition) {
            return switch (this) {
                case NONE -> definition;
                case JOINS_NO_TRANSACTION ->
                    definition
                            .replace(
                                    "<jdbc-connection-pool ",
                                    "<jdbc-connection-pool non-transactional-connections=\"true\" ")
                            .replace("data-source add ", "data-source add --jta=false ")
                            .replace("<dataSource ", "<dataSource transactional=\"false\" ");
                case SEVERAL_IMMEDIATE_CONNECTIONS ->
                    definition
                            .replaceAll("(max-pool-size|maxPoolSize)(=\"?)\\d+", "$1$28")
                            .replace("DEFERRED", "IMMEDIATE");
            };
        }
    }
}
