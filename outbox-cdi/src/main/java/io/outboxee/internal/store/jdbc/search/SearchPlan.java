package io.outboxee.internal.store.jdbc.search;

import io.outboxee.OutboxFilter;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.admin.Search;
import io.outboxee.internal.store.admin.Selection;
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

/**
 * Which index finds the rows of a selection, and what is left to check.
 *
 * @param ranges where the candidates are
 * @param checks all that a row must meet, apart from the {@link TextChecks}
 * @param rangesSuffice whether every candidate meets the checks, unless it changes meanwhile
 */
record SearchPlan(List<IdRange> ranges, List<Sql> checks, boolean rangesSuffice) {
    private static final Sql ALWAYS = Sql.of("1 = 1");

    static SearchPlan ofOutbox(Dialect dialect, Selection selection) {
        OutboxFilter filter = selection.filter();
        List<IdRange> ranges = new ArrayList<>();
        if (filter.eventId().isPresent()) {
            ranges.add(new IdRange(
                    Index.EVENT, Sql.of("event_id = ?", filter.eventId().get()), "id", null));
            Sql.chunks(selection.derived(), 500)
                    .forEach(ids -> ranges.add(new IdRange(Index.PRIMARY, dialect.in("id", ids), "id", null)));
        } else if (filter.partitionKey().isPresent()) {
            for (Status status : selection.status().map(List::of).orElse(List.of(Status.values()))) {
                ranges.add(new IdRange(
                        Index.KEY, ofKey(dialect, filter, status), "id", dialect.text(Syntax.KEY_ORDER, "id")));
            }
        } else {
            ranges.addAll(selection
                    .status()
                    .map(status -> IdRange.withStatus(dialect, status))
                    .orElse(List.of(new IdRange(Index.PRIMARY, ALWAYS, "id", "id"))));
        }
        // The event id is not checked again, as a row with a derived one has none stored.
        return new SearchPlan(
                ranges,
                checks(selection, dialect),
                filter.eventId().isEmpty() && unindexedChecks(filter, dialect).isEmpty());
    }

    /**
     * The indexes that find copies do not have them in the order of their outbox ids. So they serve only if they have less
     * than a window of candidates to sort. Otherwise the search walks all copies in that order.
     */
    static SearchPlan ofCopies(Session copies, Selection selection) throws SQLException {
        Dialect dialect = copies.dialect();
        OutboxFilter filter = selection.filter();
        List<String> queues =
                CopyTable.queuesIn(copies).stream().filter(selection::covers).toList();
        if (queues.isEmpty()) {
            return new SearchPlan(List.of(), List.of(Sql.of("1 = 0")), true);
        }
        Sql inQueues = dialect.in("subscription", queues);
        List<Sql> checks = checks(selection, dialect);
        checks.add(inQueues);
        List<IdRange> ranges = new ArrayList<>();
        if (filter.eventId().isPresent()) {
            Sql ofEvent = Sql.of("event_id = ?", filter.eventId().get());
            checks.add(ofEvent);
            ranges.add(new IdRange(Index.EVENT, ofEvent, "outbox_id", null));
        } else {
            for (Status status : selection.status().map(List::of).orElse(List.of(Status.PENDING, Status.FAILED))) {
                boolean byKey = filter.partitionKey().isPresent();
                Sql where = byKey ? ofKey(dialect, filter, status) : Sql.of(dialect.hasStatus(status));
                ranges.add(new IdRange(
                        byKey ? Index.KEY : Index.CLAIM, Sql.of("? AND ?", inQueues, where), "outbox_id", null));
            }
        }
        int room = Search.WINDOW;
        for (IdRange range : ranges) {
            room -= copies.numbers(dialect.first(room, "id", copies.from(range.index(), "?", range.where())))
                    .size();
            if (room == 0) {
                return new SearchPlan(
                        List.of(new IdRange(Index.OUTBOX, ALWAYS, "outbox_id", "outbox_id")), checks, false);
            }
        }
        return new SearchPlan(ranges, checks, false);
    }

    Sql condition() {
        return Sql.join(" AND ", checks);
    }

    private static Sql ofKey(Dialect dialect, OutboxFilter filter, Status status) {
        return Sql.of(
                "partition_key = ? AND " + dialect.text(Syntax.KEY_HAS_STATUS, status),
                filter.partitionKey().orElseThrow());
    }

    private static List<Sql> checks(Selection selection, Dialect dialect) {
        List<Sql> checks = unindexedChecks(selection.filter(), dialect);
        checks.add(selection
                .status()
                .map(status -> Sql.of("status = '" + status + "'"))
                .orElse(Rows.HAS_KNOWN_STATUS));
        selection.filter().partitionKey().ifPresent(key -> checks.add(Sql.of("partition_key = ?", key)));
        return checks;
    }

    private static List<Sql> unindexedChecks(OutboxFilter filter, Dialect dialect) {
        List<Sql> checks = new ArrayList<>();
        filter.errorContaining()
                .map(Sql::containing)
                .ifPresent(pattern -> checks.add(Sql.of("LOWER(error_message) LIKE LOWER(?) ESCAPE '!'", pattern)));
        filter.eventType().ifPresent(type -> checks.add(Sql.of("event_type = ?", type)));
        filter.storedFrom().ifPresent(from -> checks.add(Sql.of(Rows.storedAt(dialect) + " >= ?", dialect.time(from))));
        filter.storedBefore().ifPresent(to -> checks.add(Sql.of(Rows.storedAt(dialect) + " < ?", dialect.time(to))));
        return checks;
    }
}
