package io.outboxee.it.crash;

import static org.awaitility.Awaitility.await;

import io.outboxee.it.crash.app.Journal;
import io.outboxee.it.crash.app.Step;
import io.outboxee.it.harness.Application;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.awaitility.core.ConditionTimeoutException;

/** The tables of a run, seen from outside the servers. */
final class Ledger {

    private static final String OUTBOX = "crash_outbox";
    static final String COPIES = OUTBOX + "_deliveries";

    private static final String HEARTBEATS = OUTBOX + "_heartbeats";

    interface Connections {
        Connection open() throws SQLException;
    }

    private final Connections connections;
    private final List<String> subscriptions;

    /** Starts afresh. Of the database's tables, only its own are dropped. */
    Ledger(Connections connections, String... subscriptions) throws SQLException {
        this.connections = connections;
        this.subscriptions = List.of(subscriptions);
        try (Connection connection = connections.open();
                Statement statement = connection.createStatement()) {
            String id = switch (connection.getMetaData().getDatabaseProductName()) {
                case "MySQL", "MariaDB" -> "BIGINT AUTO_INCREMENT";
                case "Microsoft SQL Server" -> "BIGINT IDENTITY";
                case "SQLite" -> "INTEGER";
                default -> "BIGINT GENERATED ALWAYS AS IDENTITY";
            };
            for (String table : List.of(OUTBOX, COPIES, OUTBOX + "_subscriptions", HEARTBEATS, "crash_journal")) {
                statement.execute("DROP TABLE IF EXISTS " + table);
            }
            statement.execute("CREATE TABLE crash_journal (id " + id
                    + " PRIMARY KEY, what VARCHAR(20), step_key VARCHAR(36), step INTEGER)");
        }
    }

    /** The application that writes to these tables. */
    static Application application(String provider, String connection) {
        return Application.named("crash")
                .withPackageOf(Step.class)
                .config("firefly.eda.provider", provider)
                .config("firefly.eda.database.connection", connection)
                .config("firefly.eda.database.table", OUTBOX);
    }

    long outboxRows(String condition) throws SQLException {
        return count("SELECT COUNT(*) FROM " + OUTBOX + " WHERE " + condition);
    }

    long count(String query) throws SQLException {
        try (Connection connection = connections.open();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            result.next();
            return result.getLong(1);
        }
    }

    long reportingNodes() throws SQLException {
        return count("SELECT COUNT(*) FROM " + HEARTBEATS);
    }

    /** The ids of the events whose row or copy is leased under a token that begins so. */
    Set<String> leasedBy(String tokenPrefix) throws SQLException {
        return pendingEvents("claimed_by LIKE '" + tokenPrefix + "%'");
    }

    /** The ids of the events that some subscription still lacks. */
    Set<String> pendingEvents() throws SQLException {
        return pendingEvents("1 = 1");
    }

    private Set<String> pendingEvents(String condition) throws SQLException {
        Set<String> ids = new HashSet<>();
        try (Connection connection = connections.open();
                Statement statement = connection.createStatement()) {
            for (String table : List.of(OUTBOX, COPIES)) {
                try (ResultSet rows = statement.executeQuery(
                        "SELECT event_id FROM " + table + " WHERE status = 'PENDING' AND " + condition)) {
                    while (rows.next()) {
                        ids.add(rows.getString(1));
                    }
                }
            }
        }
        return ids;
    }

    /** The fewest effects that any subscription has applied. */
    long appliedByAll() throws SQLException {
        long fewest = Long.MAX_VALUE;
        for (String name : subscriptions) {
            String applied = Journal.in(name, Journal.APPLIED);
            fewest = Math.min(fewest, count("SELECT COUNT(*) FROM crash_journal WHERE what = '" + applied + "'"));
        }
        return fewest;
    }

    /** Waits for the tables to drain, for as long as they make progress, and then compares the journal with the load. */
    Map<String, Counts> settle(Load load) throws SQLException {
        return settle(load, this);
    }

    /** The same where the load wrote to another database. */
    Map<String, Counts> settle(Load load, Ledger writers) throws SQLException {
        long pending = pending();
        try {
            while (pending > 0) {
                long before = pending;
                pending = await().atMost(Duration.ofMinutes(1))
                        .pollInterval(Duration.ofMillis(500))
                        .until(this::pending, now -> now < before);
            }
        } catch (ConditionTimeoutException stuck) {
            System.out.println("The outbox is stuck with " + pending + " deliveries.");
        }
        Map<String, Counts> bySubscription = new TreeMap<>();
        for (String name : subscriptions) {
            bySubscription.put(name, compare(load, writers, name));
        }
        return bySubscription;
    }

    // The outbox first, so that a row that is copied meanwhile is not missed.
    private long pending() throws SQLException {
        return outboxRows("status = 'PENDING'") * subscriptions.size() + copies("status = 'PENDING'");
    }

    private long copies(String condition) throws SQLException {
        return count("SELECT COUNT(*) FROM " + COPIES + " WHERE " + condition);
    }

    private Counts compare(Load load, Ledger writers, String subscription) throws SQLException {
        Entries called = read(Journal.in(subscription, Journal.CALLED));
        Entries applied = read(Journal.in(subscription, Journal.APPLIED));
        // A writer that got no answer cannot say whether it committed; its business rows can.
        Set<String> committed = new HashSet<>(writers.read(Journal.WRITTEN).distinct());
        committed.addAll(load.committed());
        committed.removeAll(load.rolledBack());
        Set<String> seen = new HashSet<>(called.distinct());
        seen.addAll(applied.distinct());
        List<String> lost = committed.stream()
                .filter(id ->
                        !called.distinct().contains(id) || !applied.distinct().contains(id))
                .map(id -> id + " (called: " + called.distinct().contains(id) + ", applied: "
                        + applied.distinct().contains(id) + ")")
                .toList();

        return new Counts(
                committed.size(),
                load.rolledBack().size(),
                lost,
                seen.stream().filter(id -> !committed.contains(id)).count(),
                applied.repeats(),
                called.overtaken() + applied.overtaken(),
                outboxRows("status <> 'PUBLISHED'") + copies("1 = 1"),
                called.repeats(),
                read(Journal.in(subscription, Journal.RETRIED)).distinct().size());
    }

    private Entries read(String what) throws SQLException {
        Set<String> distinct = new HashSet<>();
        Map<String, Integer> highest = new HashMap<>();
        long repeats = 0;
        long overtaken = 0;
        try (Connection connection = connections.open();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(
                        "SELECT step_key, step FROM crash_journal WHERE what = '" + what + "' ORDER BY id")) {
            while (rows.next()) {
                String key = rows.getString(1);
                int step = rows.getInt(2);
                if (!distinct.add(Step.id(key, step))) {
                    repeats++;
                } else if (highest.merge(key, step, Math::max) > step) {
                    overtaken++;
                }
            }
        }
        return new Entries(distinct, repeats, overtaken);
    }

    /** @param overtaken steps that were first noted after a later step of their key */
    private record Entries(Set<String> distinct, long repeats, long overtaken) {}
}
