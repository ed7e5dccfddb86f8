package io.outboxee.benchmark.db;

import io.outboxee.servers.Build;
import java.io.File;
import java.util.List;
import java.util.stream.Stream;

/** SQLite, in a file under {@code target}: the temp folder may be in memory, where a commit costs nothing. */
final class Sqlite extends Database {

    private Sqlite(Address address, Runnable drop) {
        super(address, drop);
        execute("PRAGMA journal_mode = WAL");
        execute("PRAGMA busy_timeout = 30000");
        execute("PRAGMA cache_size = -262144");
    }

    static Sqlite inFile(String name) {
        String file = Build.target().resolve(name + ".db").toString();
        return new Sqlite(
                new Address("jdbc:sqlite:" + file, "", ""),
                () -> Stream.of("", "-wal", "-shm").forEach(suffix -> new File(file + suffix).delete()));
    }

    @Override
    public String name() {
        return "SQLite";
    }

    @Override
    public String describe() {
        return name() + " " + text("SELECT sqlite_version()") + " (journal_mode=" + text("PRAGMA journal_mode")
                + ", synchronous=" + text("PRAGMA synchronous") + ")";
    }

    @Override
    public void clear(String table) {
        execute("DELETE FROM " + table);
        execute("DELETE FROM sqlite_sequence WHERE name = '" + table + "'");
    }

    @Override
    public void analyze(String table) {
        // SQLite gathers no statistics unasked, and its users seldom ask.
    }

    @Override
    public void settle(String table) {
        execute("PRAGMA wal_checkpoint(TRUNCATE)");
    }

    @Override
    public void withoutIndexes(String table, Runnable load) {
        List<List<String>> indexes =
                rows("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = '" + table + "'");
        indexes.forEach(index -> execute("DROP INDEX " + index.get(0)));
        load.run();
        indexes.forEach(index -> execute(index.get(1)));
    }

    @Override
    String identity() {
        return "INTEGER";
    }

    @Override
    String schemaFolder() {
        return "sqlite";
    }

    @Override
    String uuid() {
        return "printf('%08x-%04x-4%03x-8%03x-%012x', n * 2654435761 % 4294967296, n % 65521, n % 4093, n % 4091, n)";
    }

    @Override
    String concat(List<String> expressions) {
        return "(" + String.join(" || ", expressions) + ")";
    }
}
