package io.outboxee.benchmark.db;

import static java.util.stream.Collectors.joining;

import io.outboxee.benchmark.app.Limit;
import java.util.List;

/** PostgreSQL. {@code CHECKPOINT} needs a superuser, or the role {@code pg_checkpoint}. */
final class PostgreSql extends Database {

    PostgreSql(Address address, Runnable drop) {
        super(address, drop);
        execute("SET maintenance_work_mem = '256MB'");
    }

    @Override
    public String name() {
        return "PostgreSQL";
    }

    @Override
    public String describe() {
        return name() + " " + text("SHOW server_version").split(" ")[0]
                + List.of("fsync", "synchronous_commit", "shared_buffers").stream()
                        .map(setting -> setting + "=" + text("SHOW " + setting))
                        .collect(joining(", ", " (", ")"));
    }

    @Override
    public void clear(String table) {
        execute("TRUNCATE " + table + " RESTART IDENTITY");
        allowBackgroundWork(table, false);
    }

    @Override
    public void emptyLive(String table) {
        execute("TRUNCATE " + table);
        allowBackgroundWork(table, false);
    }

    @Override
    public void analyze(String table) {
        execute("VACUUM ANALYZE " + table);
    }

    @Override
    public void settle(String table) {
        execute("CHECKPOINT");
    }

    @Override
    public void allowBackgroundWork(String table, boolean allowed) {
        execute("ALTER TABLE " + table + " SET (autovacuum_enabled = " + allowed + ", toast.autovacuum_enabled = "
                + allowed + ")");
    }

    @Override
    public long loggedBytes() {
        return Long.parseLong(text("SELECT pg_current_wal_insert_lsn() - '0/0'"));
    }

    @Override
    public void withoutIndexes(String table, Runnable load) {
        List<List<String>> indexes = rows("SELECT CAST(indexrelid AS regclass), pg_get_indexdef(indexrelid)"
                + " FROM pg_index WHERE NOT indisprimary AND indrelid = to_regclass('" + table + "')");
        indexes.forEach(index -> execute("DROP INDEX " + index.get(0)));
        load.run();
        indexes.forEach(index -> execute(index.get(1)));
    }

    @Override
    void createTablesOfLimit() {
        super.createTablesOfLimit();
        execute("CREATE INDEX ON " + Limit.LARAFLY_TABLE + " " + Limit.POSTGRESQL_INDEX);
    }

    @Override
    String identity() {
        return "BIGSERIAL";
    }

    @Override
    String schemaFolder() {
        return "postgresql";
    }

    @Override
    String numbers(int first, int last) {
        return "SELECT generate_series(" + first + ", " + last + ") AS n";
    }

    @Override
    String uuid() {
        return "CAST(CAST(md5(CAST(n AS text)) AS uuid) AS text)";
    }

    @Override
    String json(String text) {
        return "CAST(" + text + " AS json)";
    }
}
