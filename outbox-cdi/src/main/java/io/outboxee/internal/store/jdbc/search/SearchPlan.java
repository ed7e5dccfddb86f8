package io.outboxee.internal.store.jdbc.search;

import io.outboxee.OutboxFilter;
import io.outboxee.internal.model.Selection;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.util.ArrayList;
import java.util.List;

/** Which index finds the rows of a selection, and what is left to check. */
final class SearchPlan {

    private SearchPlan() {}

    /** Where the candidates are. No row is in two ranges. */
    static List<IdRange> ranges(Selection selection, Dialect dialect) {
        OutboxFilter filter = selection.filter();
        List<IdRange> ranges = new ArrayList<>();
        if (filter.eventId().isPresent()) {
            ranges.add(IdRange.unordered(
                    Index.EVENT, Sql.of("event_id = ?", filter.eventId().get())));
            Sql.chunks(selection.derived(), 500)
                    .forEach(ids -> ranges.add(IdRange.unordered(Index.PRIMARY, dialect.in("id", ids))));
        } else if (filter.partitionKey().isPresent()) {
            for (Status status : selection.status().map(List::of).orElse(List.of(Status.values()))) {
                Sql ofKey = Sql.of(
                        "partition_key = ? AND " + dialect.text(Syntax.KEY_HAS_STATUS, status),
                        filter.partitionKey().get());
                ranges.add(new IdRange(Index.KEY, ofKey, dialect.text(Syntax.KEY_ORDER, "id")));
            }
        } else {
            ranges.addAll(selection
                    .status()
                    .map(status -> IdRange.withStatus(dialect, status))
                    .orElse(List.of(new IdRange(Index.PRIMARY, Sql.of("1 = 1"), "id"))));
        }
        return ranges;
    }

    /** What a candidate must still be checked for, apart from its cause. */
    static List<Sql> checks(Selection selection, Dialect dialect) {
        return checks(selection, dialect, selection.filter().eventId().isPresent());
    }

    /** The same for a copy, whichever index has found it. */
    static List<Sql> checksOfCopy(Selection selection, Dialect dialect) {
        List<Sql> checks = checks(selection, dialect, true);
        selection.filter().eventId().ifPresent(id -> checks.add(Sql.of("event_id = ?", id)));
        selection.filter().subscription().ifPresent(name -> checks.add(Sql.of("subscription = ?", name)));
        return checks;
    }

    private static List<Sql> checks(Selection selection, Dialect dialect, boolean withStatusAndKey) {
        OutboxFilter filter = selection.filter();
        List<Sql> checks = new ArrayList<>();
        if (withStatusAndKey) {
            selection.status().ifPresent(status -> checks.add(Sql.of("status = '" + status + "'")));
            filter.partitionKey().ifPresent(key -> checks.add(Sql.of("partition_key = ?", key)));
        }
        // SQL Server takes a bracket for a wildcard too.
        filter.errorContaining()
                .map(text -> "%" + text.replaceAll("[!%_\\[]", "!$0") + "%")
                .ifPresent(pattern -> checks.add(Sql.of("LOWER(error_message) LIKE LOWER(?) ESCAPE '!'", pattern)));
        filter.eventType().ifPresent(type -> checks.add(Sql.of("event_type = ?", type)));
        filter.storedFrom().ifPresent(from -> checks.add(Sql.of(Rows.storedAt(dialect) + " >= ?", dialect.time(from))));
        filter.storedBefore().ifPresent(to -> checks.add(Sql.of(Rows.storedAt(dialect) + " < ?", dialect.time(to))));
        return checks;
    }
}
