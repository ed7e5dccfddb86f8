package io.outboxee.internal.console.statistics;

import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Sql;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;

/** The table in which nodes leave their reports for each other. */
public final class NodeReports {

    private final Database database;

    public NodeReports(Database outbox) {
        database = outbox.on(outbox.table().sibling("nodes"));
    }

    /** Replaces the node's last report. Only its own node writes a row, so nobody can come between the two statements. */
    public void save(String node, String report, Instant now) throws SQLException {
        database.inOwnTransaction(session -> {
            Sql time = session.dialect().time(now);
            Sql update = Sql.of(
                    "UPDATE " + session.table() + " SET saved_at = ?, report = ? WHERE node = ?", time, report, node);
            Sql insert = Sql.of(
                    "INSERT INTO " + session.table() + " (node, saved_at, report) VALUES (?, ?, ?)",
                    node,
                    time,
                    report);
            return session.update(update) > 0 || session.update(insert) > 0;
        });
    }

    /** By node. */
    public Map<String, String> savedSince(Instant since) throws SQLException {
        return database.inOwnTransaction(session -> session
                .query(
                        Sql.of(
                                "SELECT node, report FROM " + session.table() + " WHERE saved_at >= ?",
                                session.dialect().time(since)),
                        row -> Map.entry(row.getString(1), row.getString(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    public void deleteOlderThan(Instant time) throws SQLException {
        database.inOwnTransaction(session -> session.update(Sql.of(
                "DELETE FROM " + session.table() + " WHERE saved_at < ?",
                session.dialect().time(time))));
    }
}
