package io.outboxee.internal.consume.order;

import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.store.RowOperations;
import io.outboxee.internal.store.RowTable;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Keeps each partition key moving. A key's head is its first unfinished row. Rows behind it may be parked, where claims
 * no longer meet them. The head never stays parked, and the claim that takes it brings its followers along.
 */
public final class KeyHeads {
    private static final int MANY_KEYS = 16;
    private static final int KEYS_PER_TRANSACTION = 500;

    private KeyHeads() {}

    /**
     * Unparks the heads of these keys, and counts them. Call it after settling or deleting their rows has committed.
     */
    public static int release(RowTable table, Collection<String> keys, boolean blockOnFailure) throws SQLException {
        return keys.isEmpty() ? 0 : table.inTransaction(rows -> release(rows, keys, blockOnFailure));
    }

    /** Releases every parked head: one whose node died just after settling, or whose blocker was deleted by hand. */
    public static int releaseAll(RowTable table, boolean blockOnFailure) throws SQLException {
        List<String> keys = table.inTransaction(RowOperations::parkedKeys);
        int released = 0;
        for (int from = 0; from < keys.size(); from += KEYS_PER_TRANSACTION) {
            released += release(
                    table, keys.subList(from, Math.min(keys.size(), from + KEYS_PER_TRANSACTION)), blockOnFailure);
        }
        return released;
    }

    static int release(RowOperations rows, Collection<String> keys, boolean blockOnFailure) throws SQLException {
        if (keys.isEmpty() || (keys.size() >= MANY_KEYS && !rows.hasParkedRows())) {
            return 0;
        }
        // Most keys have nothing parked, so the query for a failed row runs only for those that do.
        List<UnfinishedRow> heads = parked(of(rows, keys, false));
        if (blockOnFailure) {
            heads = parked(of(
                    rows,
                    heads.stream()
                            .map(head -> Objects.requireNonNull(head.key()))
                            .toList(),
                    true));
        }
        return rows.unpark(heads.stream().map(UnfinishedRow::id).sorted().toList());
    }

    /** The head of each of the keys that has one. */
    static List<UnfinishedRow> of(RowOperations rows, Collection<String> keys, boolean withFailed) throws SQLException {
        Map<String, Integer> oneEach = new HashMap<>();
        keys.forEach(key -> oneEach.put(key, 1));
        return rows.firstRows(oneEach, withFailed).values().stream()
                .map(first -> first.get(0))
                .toList();
    }

    private static List<UnfinishedRow> parked(List<UnfinishedRow> heads) {
        return heads.stream().filter(UnfinishedRow::isParkedBehindKey).toList();
    }
}
