package io.outboxee.internal.store.jdbc.search;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.outboxee.OutboxFilter;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.admin.Page;
import io.outboxee.internal.store.admin.SearchableStore;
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
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Deletes what is older than a cutoff, in short batches with a pause between them. */
public record JdbcPurge(Database database, Instant cutoff, Runnable pause) {
    // Event ids are random, so each deleted row dirties an index page of its own.
    private static final int BATCH = 100;
    // How many of LaraFly's untried rows protect their inbox entries. Normally only a tried row has an entry. But rows
    // that an earlier release handed back at shutdown look untried, and those are the oldest of the backlog.
    private static final int HEAD_OF_BACKLOG = 500;
    private static final Sql IS_PUBLISHED = Sql.of("status = 'PUBLISHED'");

    /** See {@link SearchableStore#purgePublished}. */
    public long published(RegistryTable registry) throws SQLException {
        long deleted = 0;
        for (IdSpan rest = IdSpan.oldestFirst(OutboxFilter.all()); rest != null; pause.run()) {
            IdSpan span = rest;
            Page<Long> old = database.inOwnTransaction(session -> nextPublished(session, span));
            if (!old.found().isEmpty()) {
                deleted += database.inOwnTransaction(
                        session -> session.atomically(() -> delete(session, old.found(), registry)));
            }
            rest = old.rest();
        }
        return deleted;
    }

    // The time of publishing has no index. But a row is stored before it is published, and ids rise with the time of
    // storing. So the walk by id can end at a batch whose rows were all stored after the cutoff.
    private Page<Long> nextPublished(Session outbox, IdSpan span) throws SQLException {
        Page<Long> step = IdRange.firstIds(outbox, IdRange.withStatus(outbox.dialect(), Status.PUBLISHED), span, BATCH);
        String columns = Rows.stateColumnsWithoutPayload(outbox);
        List<RowState> batch =
                outbox.queryByIds(step.found(), byId -> outbox.selectWhere(byId, columns, IS_PUBLISHED), Rows::state);
        List<Long> old = batch.stream()
                .filter(row -> Objects.requireNonNullElse(
                                row.settledAt(), row.stored().storedAt())
                        .isBefore(cutoff))
                .map(RowState::id)
                .sorted()
                .toList();
        // A batch is empty if another node has just purged it.
        boolean more = batch.isEmpty()
                || batch.stream().anyMatch(row -> row.stored().storedAt().isBefore(cutoff));
        return new Page<>(old, more ? step.rest() : null);
    }

    private static int delete(Session outbox, List<Long> ids, RegistryTable registry) throws SQLException {
        // A rebuild takes this lock after it has begun. So either it sees this purge, or this purge sees it.
        HistoryTable.lock(outbox);
        if (registry.read(outbox).subscriptions().stream().anyMatch(state -> state.backfill() != null)) {
            return 0;
        }
        List<Long> going = mustStay(outbox, ids.get(ids.size() - 1)) ? ids.subList(0, ids.size() - 1) : ids;
        HistoryTable.mark(outbox, going);
        return outbox.deleteByIds(going, IS_PUBLISHED);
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

    /** See {@link SearchableStore#purgeInbox}. */
    public long inbox(List<? extends SearchableStore> outboxes) throws SQLException {
        Set<String> unfinishedOfLaraFly = new HashSet<>();
        int limit = BATCH;
        List<Entry> entries = entriesFrom(Instant.EPOCH, limit);
        for (SearchableStore outbox : entries.isEmpty() ? List.<SearchableStore>of() : outboxes) {
            outbox.search().forEachDerivedId(HEAD_OF_BACKLOG, (eventId, rowId) -> unfinishedOfLaraFly.add(eventId));
        }
        long deleted = 0;
        while (!entries.isEmpty()) {
            Set<String> unfinished = unfinished(entries, outboxes);
            Predicate<Entry> stays =
                    entry -> unfinished.contains(entry.eventId()) || unfinishedOfLaraFly.contains(entry.eventId());
            deleted += deleteFromInbox(entries.stream().filter(stays.negate()).toList());
            if (entries.size() < limit) {
                break;
            }
            // Entries that are kept and share the last one's millisecond are read again. The next batch grows by their
            // number, or it might never get past them.
            Instant last = entries.get(limit - 1).madeAt();
            limit = BATCH
                    + (int) entries.stream()
                            .filter(stays.and(entry -> entry.madeAt().equals(last)))
                            .count();
            pause.run();
            entries = entriesFrom(last, limit);
        }
        return deleted;
    }

    private List<Entry> entriesFrom(Instant from, int limit) throws SQLException {
        return database.on(database.table().inbox()).inOwnTransaction(inbox -> {
            Dialect dialect = inbox.dialect();
            Sql old = Sql.of(
                    "FROM " + inbox.table() + " WHERE processed_at >= ? AND processed_at < ? ORDER BY processed_at",
                    dialect.time(from),
                    dialect.time(cutoff));
            return inbox.query(
                    dialect.first(
                            limit,
                            "subscriber, event_id, shared_id, " + dialect.timeAsText("processed_at") + " AS made",
                            old),
                    row -> new Entry(
                            row.getString(1),
                            row.getString(2),
                            Objects.requireNonNullElse(row.getString(3), row.getString(2)),
                            Objects.requireNonNullElse(UtcText.parse(row.getString(4)), from)));
        });
    }

    private static Set<String> unfinished(List<Entry> entries, List<? extends Store> outboxes) throws SQLException {
        Set<String> eventIds = entries.stream().map(Entry::eventId).collect(toSet());
        Set<String> unfinished = new HashSet<>();
        for (Store outbox : outboxes) {
            outbox.table(Registry.OUTBOX)
                    .inTransaction(rows -> rows.rowsOfEvents(eventIds, false))
                    .forEach(row ->
                            unfinished.add(Objects.requireNonNull(row.stored().eventId())));
        }
        return unfinished;
    }

    /** An entry stays if it has been purged and written again since it was read. */
    private int deleteFromInbox(List<Entry> entries) throws SQLException {
        Map<String, List<String>> bySubscriber =
                entries.stream().collect(groupingBy(Entry::subscriber, TreeMap::new, mapping(Entry::key, toList())));
        return database.on(database.table().inbox()).inOwnTransaction(inbox -> {
            Dialect dialect = inbox.dialect();
            List<Sql> deletes = new ArrayList<>();
            bySubscriber.forEach((subscriber, keys) -> Sql.chunks(keys, BATCH)
                    .forEach(piece -> deletes.add(Sql.of(
                            dialect.text(Syntax.DELETE_BY_ID, inbox.table()) + " WHERE subscriber = ? AND ? AND ?",
                            subscriber,
                            dialect.in("event_id", piece),
                            Session.filter(Sql.of("processed_at < ?", dialect.time(cutoff)))))));
            return inbox.updateAll(deletes);
        });
    }

    /**
     * One row of the inbox.
     *
     * @param key the event's id, or a hash where another event has taken that
     */
    private record Entry(String subscriber, String key, String eventId, Instant madeAt) {}
}
