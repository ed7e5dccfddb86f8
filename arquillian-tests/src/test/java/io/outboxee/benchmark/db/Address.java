package io.outboxee.benchmark.db;

/** A database server, or {@code jdbc:sqlite:} for a file of the benchmark's own. */
public record Address(String url, String user, String password) {

    public static final Address SQLITE = new Address("jdbc:sqlite:", "", "");

    /** The word after {@code jdbc:}. */
    public String driver() {
        return url.split(":", 3)[1];
    }

    Address withDatabase(String name) {
        return new Address(url.replaceFirst("(//[^/?]+)[^?]*", "$1/" + name), user, password);
    }

    // A URL may hold a password too.
    @Override
    public String toString() {
        return driver();
    }
}
