package io.outboxee.benchmark.db;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;

/** MySQL from 8.0 and MariaDB from 10.6: the limit needs {@code SKIP LOCKED}. */
final class MySql extends Database {

    private static final Duration PURGE_PATIENCE = Duration.ofSeconds(30);

    private final boolean maria;

    MySql(Address address, Runnable drop) {
        super(address, drop);
        maria = text("SELECT VERSION()").contains("MariaDB");
        execute("SET SESSION " + (maria ? "max_recursive_iterations" : "cte_max_recursion_depth") + " = 10000000");
    }

    @Override
    public String name() {
        return maria ? "MariaDB" : "MySQL";
    }

    @Override
    public String describe() {
        return name() + " " + text("SELECT VERSION()").split("-")[0]
                + List.of("innodb_flush_log_at_trx_commit", "log_bin", "sync_binlog", "innodb_buffer_pool_size")
                        .stream()
                        .map(setting -> setting + "=" + text("SELECT @@" + setting))
                        .collect(joining(", ", " (", ")"));
    }

    @Override
    public void clear(String table) {
        execute("TRUNCATE " + table);
    }

    @Override
    public void analyze(String table) {
        execute("ANALYZE TABLE " + table);
    }

    @Override
    public void settle(String table) {
        // A server that others use may never fall idle.
        long deadline = System.nanoTime() + PURGE_PATIENCE.toNanos();
        await().forever()
                .pollDelay(Duration.ZERO)
                .pollInSameThread()
                .until(() -> isPurgeIdle() || System.nanoTime() - deadline > 0);
        execute("FLUSH TABLES " + table + " FOR EXPORT");
        execute("UNLOCK TABLES");
    }

    private boolean isPurgeIdle() {
        String status = rows("SHOW ENGINE INNODB STATUS").get(0).get(2);
        return status.contains("state: running but idle") || status.contains("History list length 0\n");
    }

    @Override
    public void withoutIndexes(String table, Runnable load) {
        List<String> keys = rows("SHOW CREATE TABLE " + table)
                .get(0)
                .get(1)
                .lines()
                .map(line -> line.strip().replaceFirst(",$", ""))
                .filter(line -> line.startsWith("KEY "))
                .toList();
        String alter = "ALTER TABLE " + table + " ";
        execute(alter
                + keys.stream().map(key -> "DROP KEY " + key.split(" ")[1]).collect(joining(", ")));
        load.run();
        execute(alter + keys.stream().map(key -> "ADD " + key).collect(joining(", ")));
    }

    @Override
    String identity() {
        return "BIGINT AUTO_INCREMENT";
    }

    @Override
    String schemaFolder() {
        return "mysql";
    }

    @Override
    String uuid() {
        return "INSERT(INSERT(INSERT(INSERT(MD5(n), 9, 0, '-'), 14, 0, '-'), 19, 0, '-'), 24, 0, '-')";
    }
}
