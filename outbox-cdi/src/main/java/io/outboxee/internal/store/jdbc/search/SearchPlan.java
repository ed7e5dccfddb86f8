package io.outboxee.internal.store.jdbc.search;

import io.outboxee.OutboxFilter;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.admin.Search;
import io.outboxee.internal.store.admin.Selection;
import io.outboxee.internal.store.jdbc.DelayedRows;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import io.outboxee.internal.store.jdbc.queue.CopyTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which indexes find the rows of a selection, and what a row must meet. */
record SearchPlan(Selection selection, Dialect dialect) {
    private static final Sql ALWAYS = Sql.of("1 = 1");

    /** Where the candidates are, in both tables. */
    List<IdRange> ranges(Session copies) throws SQLException {
        List<IdRange> ranges = new ArrayList<>(inOutbox());
        // No copy has the status PUBLISHED, or was delayed by its writer.
        if (!selection.status().equals(Optional.of(Status.PUBLISHED))
                && !selection.filter().isScheduledOnly()) {
            ranges.addAll(inCopies(copies));
        }
        return ranges;
    }

    private List<IdRange> inOutbox() {
        OutboxFilter filter = selection.filter();
        if (filter.eventId().isPresent()) {
            IdRange stored = new IdRange(Index.EVENT, ofEvent(), "id", null);
            return selection.derived().isEmpty()
                    ? List.of(stored)
                    : List.of(stored, new IdRange(Index.PRIMARY, dialect.in("id", selection.derived()), "id", null));
        }
        if (filter.partitionKey().isPresent() && !filter.isScheduledOnly()) {
            return selection.status().map(List::of).orElse(List.of(Status.values())).stream()
                    .map(status -> new IdRange(Index.KEY, ofKey(status), "id", dialect.text(Syntax.KEY_ORDER, "id")))
                    .toList();
        }
        return selection
                .status()
                .map(status -> IdRange.withStatus(dialect, status))
                .orElse(List.of(new IdRange(Index.PRIMARY, ALWAYS, "id", "id")));
    }

    /**
     * The indexes that find copies do not have them in the order of their outbox ids. So they serve only if they have less
     * than a window of candidates to sort. Otherwise the search walks all copies in that order.
     */
    private List<IdRange> inCopies(Session copies) throws SQLException {
        // A queue that is empty now may get a copy before the ranges are read.
        List<String> queues = Stream.concat(selection.registry().queues().stream(), CopyTable.queuesIn(copies).stream())
                .distinct()
                .filter(selection::covers)
                .toList();
        if (queues.isEmpty()) {
            return List.of();
        }
        List<IdRange> ranges = new ArrayList<>();
        if (selection.filter().eventId().isPresent()) {
            ranges.add(new IdRange(Index.EVENT, ofEvent(), "outbox_id", null));
        } else {
            for (Status status : selection.status().map(List::of).orElse(List.of(Status.PENDING, Status.FAILED))) {
                boolean byKey = selection.filter().partitionKey().isPresent();
                Sql where = byKey ? ofKey(status) : Sql.of(dialect.hasStatus(status));
                ranges.add(new IdRange(
                        byKey ? Index.KEY : Index.CLAIM,
                        Sql.of("? AND ?", dialect.in("subscription", queues), where),
                        "outbox_id",
                        null));
            }
        }
        int room = Search.WINDOW;
        for (IdRange range : ranges) {
            room -= copies.numbers(dialect.first(room, "id", copies.from(range.index(), "?", range.where())))
                    .size();
            if (room == 0) {
                return List.of(new IdRange(Index.OUTBOX, ALWAYS, "outbox_id", "outbox_id"));
            }
        }
        return ranges;
    }

    /** All that a row of either table must meet, as far as SQL can tell, and apart from its subscription. */
    Sql condition() {
        List<Sql> checks = unindexedChecks();
        checks.add(selection
                .status()
                .map(status -> Sql.of("status = '" + status + "'"))
                .orElse(Rows.HAS_KNOWN_STATUS));
        if (!selection.filter().isScheduledOnly()) {
            selection.filter().partitionKey().ifPresent(key -> checks.add(Sql.of("partition_key = ?", key)));
        }
        if (selection.filter().eventId().isPresent()) {
            checks.add(
                    selection.derived().isEmpty()
                            ? ofEvent()
                            : Sql.of(
                                    "(? OR (event_id IS NULL AND ?))",
                                    ofEvent(),
                                    dialect.in("id", selection.derived())));
        }
        return Sql.join(" AND ", checks);
    }

    /** The conditions that no index serves. */
    List<Sql> unindexedChecks() {
        OutboxFilter filter = selection.filter();
        List<Sql> checks = new ArrayList<>();
        filter.errorContaining()
                .map(Sql::containing)
                .ifPresent(pattern -> checks.add(Sql.of("LOWER(error_message) LIKE LOWER(?) ESCAPE '!'", pattern)));
        if (filter.isScheduledOnly()) {
            checks.add(DelayedRows.byTheirWriter(dialect));
        }
        filter.eventType().ifPresent(type -> checks.add(Sql.of("event_type = ?", type)));
        filter.storedFrom().ifPresent(from -> checks.add(Sql.of(Rows.storedAt(dialect) + " >= ?", dialect.time(from))));
        filter.storedBefore().ifPresent(to -> checks.add(Sql.of(Rows.storedAt(dialect) + " < ?", dialect.time(to))));
        return checks;
    }

    private Sql ofEvent() {
        return Sql.of("event_id = ?", selection.filter().eventId().orElseThrow());
    }

    private Sql ofKey(Status status) {
        return Sql.of(
                "partition_key = ? AND " + dialect.text(Syntax.KEY_HAS_STATUS, status),
                selection.filter().partitionKey().orElseThrow());
    }
}
