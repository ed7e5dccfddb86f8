package io.outboxee.internal.store.jdbc.search;

import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.admin.SearchableStore;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.queue.CopyTable;
import io.outboxee.internal.store.jdbc.subscriptions.RegistryTable;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Replays and discards one batch of rows. Each row is checked again as it is changed. */
public final class JdbcRepair {
    private static final Sql HAS_FAILED = Sql.of("status = 'FAILED'");

    private JdbcRepair() {}

    /** See {@link SearchableStore#replay}. */
    public static List<Long> replay(Session queue, List<Long> ids, Instant now) throws SQLException {
        List<Long> failed =
                queue.queryByIds(ids, byId -> queue.selectWhere(byId, "id", HAS_FAILED), row -> row.getLong(1));
        int changed = queue.updateByIds(
                failed,
                Sql.of(
                        "status = 'PENDING', attempts = 0, failed_at = NULL, settled_at = NULL, claimed_by = NULL,"
                                + " claimed_until = ?",
                        queue.dialect().time(now.minusMillis(1))),
                HAS_FAILED);
        // Fewer rows have changed than were read if another operator was quicker.
        return failed.subList(0, changed);
    }

    /** See {@link SearchableStore#discard}. */
    public static List<RowState> discard(
            Session outbox, String queue, List<Long> ids, Status status, RegistryTable registry, Instant now)
            throws SQLException {
        if (queue.equals(Registry.OUTBOX)) {
            return delete(outbox, ids, status, now);
        }
        String subscription = registry.read(outbox).subscriptionOf(queue);
        // Without the lock, a step of a backfill could see neither the copy nor the mark.
        registry.lock(outbox, subscription);
        List<RowState> gone = delete(CopyTable.queue(outbox, queue), ids, status, now);
        markDiscarded(outbox, gone, subscription);
        return gone;
    }

    private static List<RowState> delete(Session queue, List<Long> ids, Status status, Instant now)
            throws SQLException {
        Sql free = Sql.of(
                "status = '" + status
                        + "' AND (status <> 'PENDING' OR claimed_by IS NULL OR claimed_until IS NULL OR claimed_until < ?)",
                queue.dialect().time(now));
        // Only rows with the mark are locked. Another may come free a moment later, and be delivered before it is
        // deleted.
        Sql marked = Sql.of("claimed_by = 'a discard'");
        queue.updateByIds(ids.stream().sorted().toList(), marked, free);
        List<RowState> gone = read(queue, ids, marked);
        queue.deleteByIds(gone.stream().map(RowState::id).toList(), marked);
        return gone;
    }

    /** The outbox rows remember a discard of their copies, or a backfill or a rebuild would bring the events back. */
    private static void markDiscarded(Session outbox, List<RowState> copies, String subscription) throws SQLException {
        Set<String> events = copies.stream().map(RowState::event).collect(Collectors.toSet());
        List<Long> ids = copies.stream().map(copy -> copy.stored().outboxId()).toList();
        Map<String, List<Long>> byMark = new HashMap<>();
        // This locks the rows against a discard from another subscription, whose mark would be overwritten.
        outbox.updateByIds(ids.stream().sorted().toList(), Sql.of("attempts = attempts"), Rows.HAS_KNOWN_STATUS);
        for (RowState row : read(outbox, ids, Rows.HAS_KNOWN_STATUS)) {
            if (events.contains(row.event())) {
                Set<String> names = new TreeSet<>(row.discardedFrom());
                names.add(subscription);
                byMark.computeIfAbsent(String.join(" ", names), unused -> new ArrayList<>())
                        .add(row.id());
            }
        }
        for (Map.Entry<String, List<Long>> each : byMark.entrySet()) {
            outbox.updateByIds(each.getValue(), Sql.of("discarded_from = ?", each.getKey()), Rows.HAS_KNOWN_STATUS);
        }
    }

    private static List<RowState> read(Session table, List<Long> ids, Sql condition) throws SQLException {
        return table.queryByIds(
                ids, byId -> table.selectWhere(byId, Rows.stateColumnsWithoutPayload(table), condition), Rows::state);
    }
}
