package io.outboxee.internal.store.jdbc.search;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.admin.InboxEntry;
import io.outboxee.internal.store.admin.Page;
import io.outboxee.internal.store.admin.Purge;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.UtcText;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import io.outboxee.internal.store.jdbc.subscriptions.HistoryTable;
import io.outboxee.internal.store.jdbc.subscriptions.RegistryTable;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** {@link Purge} in SQL. */
public record JdbcPurge(Database database, RegistryTable registry) implements Purge {

    private static final int VALUES_PER_STATEMENT = 500;
    private static final Sql IS_PUBLISHED = Sql.of("status = 'PUBLISHED'");

    // The time of publishing has no index. But a row is stored before it is published, and ids rise with the time of
    // storing. So the walk by id can end at a batch whose rows were all stored after the cutoff.
    @Override
    public Page<Long> publishedBefore(Instant cutoff, IdSpan span, int limit) throws SQLException {
        return database.inOwnTransaction(session -> {
            Dialect dialect = session.dialect();
            String columns = "id, " + dialect.timeAsText(Rows.storedAt(dialect)) + ", "
                    + dialect.timeAsText(Rows.settledAt(dialect));
            Session.RowReader<Aged> reader = row -> {
                Instant stored = Objects.requireNonNullElse(UtcText.parse(row.getString(2)), Instant.EPOCH);
                return new Aged(
                        row.getLong(1), stored, Objects.requireNonNullElse(UtcText.parse(row.getString(3)), stored));
            };
            Page<Long> step = IdRange.firstIds(session, IdRange.withStatus(dialect, Status.PUBLISHED), span, limit);
            List<Aged> batch =
                    session.queryByIds(step.found(), byId -> session.selectWhere(byId, columns, IS_PUBLISHED), reader);
            List<Long> old = batch.stream()
                    .filter(row -> row.published().isBefore(cutoff))
                    .map(Aged::id)
                    .sorted()
                    .toList();
            // A batch is empty if another node has just purged it.
            boolean more = batch.isEmpty()
                    || batch.stream().anyMatch(row -> row.stored().isBefore(cutoff));
            return new Page<>(old, more ? step.rest() : null);
        });
    }

    @Override
    public int deletePublished(List<Long> ids) throws SQLException {
        return database.inOwnTransaction(session -> session.atomically(() -> {
            // A rebuild takes this lock after it has begun. So either it sees this purge, or this purge sees it.
            HistoryTable.lock(session);
            if (registry.read(session).subscriptions().stream().anyMatch(state -> state.backfill() != null)) {
                return 0;
            }
            List<Long> going = mustStay(session, ids.get(ids.size() - 1)) ? ids.subList(0, ids.size() - 1) : ids;
            HistoryTable.mark(session, going);
            return session.deleteByIds(going, IS_PUBLISHED);
        }));
    }

    /**
     * After a restart, MySQL 5.7 gives out ids from the highest one that is left in the table. A key's copies are delivered
     * in the order of their outbox ids, so a new event could then overtake the copies of earlier ones. A later pending row
     * would not prevent that, as it may yet be cancelled.
     */
    private static boolean mustStay(Session outbox, long id) throws SQLException {
        Session copies = outbox.on(outbox.table().deliveries(), null);
        List<IdRange> published = IdRange.withStatus(outbox.dialect(), Status.PUBLISHED);
        return outbox.execute(outbox.dialect().first(1, "id", copies.from(Index.PRIMARY, "1 = 1 ORDER BY id")))
                && IdRange.firstIds(outbox, published, new IdSpan(id, Long.MAX_VALUE, false), 1)
                        .found()
                        .isEmpty();
    }

    @Override
    public List<InboxEntry> inboxEntries(Instant from, Instant cutoff, int limit) throws SQLException {
        return database.inOwnTransaction(session -> {
            Dialect dialect = session.dialect();
            Sql old = Sql.of(
                    "FROM " + session.locate(session.table().inbox())
                            + " WHERE processed_at >= ? AND processed_at < ? ORDER BY processed_at",
                    dialect.time(from),
                    dialect.time(cutoff));
            return session.query(
                    dialect.first(
                            limit,
                            "subscriber, event_id, shared_id, " + dialect.timeAsText("processed_at") + " AS made",
                            old),
                    row -> new InboxEntry(
                            row.getString(1),
                            row.getString(2),
                            Objects.requireNonNullElse(row.getString(3), row.getString(2)),
                            Objects.requireNonNullElse(UtcText.parse(row.getString(4)), from)));
        });
    }

    @Override
    public int deleteFromInbox(List<InboxEntry> entries, Instant cutoff) throws SQLException {
        Map<String, List<String>> bySubscriber = entries.stream()
                .collect(groupingBy(InboxEntry::subscriber, TreeMap::new, mapping(InboxEntry::key, toList())));
        return database.inOwnTransaction(session -> {
            Dialect dialect = session.dialect();
            int deleted = 0;
            for (Map.Entry<String, List<String>> each : bySubscriber.entrySet()) {
                for (List<String> piece : Sql.chunks(each.getValue(), VALUES_PER_STATEMENT)) {
                    deleted += session.update(Sql.of(
                            dialect.text(
                                            Syntax.DELETE_BY_ID,
                                            session.locate(session.table().inbox()))
                                    + " WHERE subscriber = ? AND ? AND ?",
                            each.getKey(),
                            dialect.in("event_id", piece),
                            Session.filter(Sql.of("processed_at < ?", dialect.time(cutoff)))));
                }
            }
            return deleted;
        });
    }

    private record Aged(long id, Instant stored, Instant published) {}
}
