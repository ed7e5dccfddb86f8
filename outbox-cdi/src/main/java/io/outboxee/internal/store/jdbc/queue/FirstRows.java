package io.outboxee.internal.store.jdbc.queue;

import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Feature;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Reads the first unfinished rows of keys. Each key is read by one statement, so that a row which changes status
 * between two reads is not missed.
 */
final class FirstRows {

    // Two branches a key, within SQLite's 500 to a UNION.
    private static final int KEYS_PER_STATEMENT = 200;
    private static final Sql EACH_KEY = Sql.of("k.name");
    private static final int MANY_KEYS = 16;
    private static final int ROWS_OF_A_QUIET_KEY = 6;

    private FirstRows() {}

    /** Reads each key's first pending rows in delivery order, as many as asked, and if wanted its first failed row. */
    static Map<String, List<UnfinishedRow>> read(Session session, Map<String, Integer> sizes, boolean withFailed)
            throws SQLException {
        Map<String, List<UnfinishedRow>> firstRows = new HashMap<>();
        for (List<String> keys : Sql.chunks(List.copyOf(sizes.keySet()), KEYS_PER_STATEMENT)) {
            Map<String, Integer> piece = new HashMap<>(sizes);
            piece.keySet().retainAll(new HashSet<>(keys));
            Optional<List<UnfinishedRow>> whole = allIfFew(session, keys, withFailed);
            for (UnfinishedRow row : whole.isPresent() ? whole.get() : readEach(session, piece, withFailed)) {
                firstRows
                        .computeIfAbsent(Objects.requireNonNull(row.key()), key -> new ArrayList<>())
                        .add(row);
            }
        }
        firstRows.replaceAll((key, rows) -> first(rows, sizes.getOrDefault(key, 1)));
        return firstRows;
    }

    private static List<UnfinishedRow> readEach(Session session, Map<String, Integer> sizes, boolean withFailed)
            throws SQLException {
        Dialect dialect = session.dialect();
        if (!dialect.has(Feature.ARRAYS)) {
            return session.query(union(session, sizes, withFailed), Rows::unfinished);
        }
        Sql pending = firstOfEach(session, inOrder(session, EACH_KEY, Status.PENDING), "k.size");
        if (!withFailed) {
            return lateralJoin(session, sizes, pending);
        }
        // A key's failed rows sort just before its pending ones, so one probe does for all keys that have none.
        Sql unfinished = session.from(
                index(session),
                "partition_key = ? AND " + dialect.text(Syntax.KEY_IS_UNFINISHED) + " AND ?" + order(session),
                EACH_KEY,
                Session.filter(Sql.of("status IN ('FAILED', 'PENDING')")));
        List<UnfinishedRow> rows = lateralJoin(session, sizes, firstOfEach(session, unfinished, "k.size"));
        Map<String, Integer> again = new HashMap<>(sizes);
        again.keySet()
                .retainAll(rows.stream()
                        .filter(UnfinishedRow::failed)
                        .map(UnfinishedRow::key)
                        .collect(Collectors.toSet()));
        if (!again.isEmpty()) {
            rows.removeIf(row -> again.containsKey(row.key()));
            Sql failed = firstOfEach(session, inOrder(session, EACH_KEY, Status.FAILED), "1");
            rows.addAll(lateralJoin(session, again, Sql.of("? UNION ALL ?", pending, failed)));
        }
        return rows;
    }

    private static Sql union(Session session, Map<String, Integer> sizes, boolean withFailed) {
        Dialect dialect = session.dialect();
        String columns = Rows.unfinishedColumns(session);
        List<Sql> branches = new ArrayList<>();
        sizes.forEach((key, size) -> {
            for (Status status : withFailed ? List.of(Status.PENDING, Status.FAILED) : List.of(Status.PENDING)) {
                Sql rows = dialect.first(
                        status == Status.PENDING ? size : 1, columns, inOrder(session, Sql.of("?", key), status));
                branches.add(Sql.of("SELECT * FROM (?) f" + branches.size(), rows));
            }
        });
        return Sql.join(" UNION ALL ", branches);
    }

    private static Sql firstOfEach(Session session, Sql inOrder, String limit) {
        return Sql.of("(SELECT " + Rows.unfinishedColumns(session) + " ? LIMIT " + limit + ")", inOrder);
    }

    private static List<UnfinishedRow> lateralJoin(Session session, Map<String, Integer> sizes, Sql rowsOfKey)
            throws SQLException {
        return session.query(
                Sql.of(
                        "SELECT f.* FROM unnest(?, ?) AS k (name, size), LATERAL (?) f",
                        sizes.keySet().toArray(String[]::new),
                        sizes.values().stream().mapToInt(Integer::intValue).toArray(),
                        rowsOfKey),
                Rows::unfinished);
    }

    private static Sql inOrder(Session session, Sql key, Status status) {
        return session.from(
                index(session),
                "partition_key = ? AND " + session.dialect().text(Syntax.KEY_HAS_STATUS, status) + order(session),
                key);
    }

    private static Index index(Session session) {
        return session.subscription() == null ? Index.KEY : Index.TURN;
    }

    private static String order(Session session) {
        return " ORDER BY "
                + session.dialect().text(Syntax.KEY_ORDER, session.subscription() == null ? "id" : "outbox_id, id");
    }

    // Most keys have only a few unfinished rows, and one plain query reads them far sooner than a branch for each.
    private static Optional<List<UnfinishedRow>> allIfFew(Session session, List<String> keys, boolean withFailed)
            throws SQLException {
        Dialect dialect = session.dialect();
        if (keys.size() < MANY_KEYS || !dialect.has(Feature.READS_KEYS_TOGETHER)) {
            return Optional.empty();
        }
        int limit = keys.size() * ROWS_OF_A_QUIET_KEY;
        Sql unfinished = session.from(
                Index.KEY,
                "? AND partition_key IS NOT NULL AND status IN (" + (withFailed ? "'FAILED', " : "") + "'PENDING')",
                dialect.in("partition_key", keys));
        List<UnfinishedRow> rows =
                session.query(dialect.first(limit, Rows.unfinishedColumns(session), unfinished), Rows::unfinished);
        return rows.size() < limit ? Optional.of(rows) : Optional.empty();
    }

    private static List<UnfinishedRow> first(List<UnfinishedRow> rows, int pending) {
        rows.sort(UnfinishedRow.IN_TURN);
        List<UnfinishedRow> first = new ArrayList<>();
        int left = pending;
        for (UnfinishedRow row : rows) {
            if (row.failed() || left-- > 0) {
                first.add(row);
            }
        }
        return first;
    }
}
