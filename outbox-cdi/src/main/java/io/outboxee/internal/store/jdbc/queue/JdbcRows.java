package io.outboxee.internal.store.jdbc.queue;

import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.InboundMarks;
import io.outboxee.internal.row.Parking;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.NotedCopy;
import io.outboxee.internal.store.RowOperations;
import io.outboxee.internal.store.Settlement;
import io.outboxee.internal.store.Window;
import io.outboxee.internal.store.Work;
import io.outboxee.internal.store.jdbc.DelayedRows;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Feature;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import io.outboxee.internal.store.jdbc.subscriptions.RegistryTable;
import io.outboxee.internal.subscription.registry.Backfill;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** {@link RowOperations} in SQL. */
final class JdbcRows implements RowOperations {
    private static final int KEYS_PER_STATEMENT = 200;
    private static final Sql HELD_BY_NOBODY =
            Sql.of("(claimed_by IS NULL OR claimed_by = '" + Copy.OF_A_DEAD_NODE + "')");

    private final Session outbox;
    private final Session session;
    private final Dialect dialect;
    private final ClaimStrategy strategy;
    private final RegistryTable registry;

    JdbcRows(Session outbox, String queue, ClaimStrategy strategy, RegistryTable registry) {
        this.outbox = outbox;
        this.strategy = strategy;
        this.registry = registry;
        session = CopyTable.queue(outbox, queue);
        dialect = outbox.dialect();
    }

    @Override
    public RowOperations of(String queue) {
        return new JdbcRows(outbox, queue, strategy, registry);
    }

    @Override
    public <T> T atomically(Work<T> work) throws SQLException {
        return session.atomically(work);
    }

    @Override
    public Registry registry() throws SQLException {
        return registry.read(outbox);
    }

    @Override
    public Window pick(ClaimRequest request) throws SQLException {
        return Picks.window(session, request, strategy);
    }

    @Override
    public Map<String, List<UnfinishedRow>> firstRows(Map<String, Integer> sizes, boolean withFailed)
            throws SQLException {
        return FirstRows.read(session, sizes, withFailed);
    }

    @Override
    public List<Long> lockIfFree(List<Long> ids) throws SQLException {
        return strategy == ClaimStrategy.OPTIMISTIC_LEASE
                ? ids
                : session.queryByIds(
                        ids,
                        byId -> Picks.select(session, ids.size(), "id", Index.PRIMARY, byId, strategy),
                        row -> row.getLong(1));
    }

    @Override
    public List<StoredRow> lease(List<Long> ids, ClaimRequest request, LongPredicate takenOver) throws SQLException {
        String columns = Rows.storedColumns(session);
        Sql claimable = Sql.of(
                "status = 'PENDING' AND (claimed_until IS NULL OR claimed_until < ? OR claimed_until = ?)",
                dialect.time(request.now()),
                dialect.time(Parking.BEHIND_KEY));
        Sql lease = Sql.of("claimed_by = ?, claimed_until = ?", request.token(), dialect.time(request.until()));
        Session.RowReader<StoredRow> reader = row -> Rows.stored(row, takenOver.test(row.getLong(1)));
        if (dialect.has(Feature.UPDATE_RETURNING)) {
            return session.queryByIds(
                    ids, byId -> Sql.of("? RETURNING " + columns, session.updateWhere(byId, lease, claimable)), reader);
        }
        session.updateByIds(ids, lease, claimable);
        return session.queryByIds(ids, byId -> session.selectWhere(byId, columns, heldBy(request.token())), reader);
    }

    @Override
    public List<Map.Entry<String, String>> otherLeasesOn(Set<String> keys, ClaimRequest own) throws SQLException {
        Sql live = Session.filter(Sql.of(
                "claimed_by <> ? AND status = 'PENDING' AND claimed_until >= ?", own.token(), dialect.time(own.now())));
        List<Map.Entry<String, String>> leases = new ArrayList<>();
        for (List<String> piece : Sql.chunks(List.copyOf(keys), KEYS_PER_STATEMENT)) {
            Sql leased = session.from(
                    Index.LEASE,
                    "? AND partition_key IS NOT NULL AND claimed_by IS NOT NULL AND ?"
                            + dialect.text(Syntax.LEASE_ORDER),
                    dialect.in("partition_key", piece),
                    live);
            leases.addAll(session.query(
                    Sql.of("SELECT partition_key, claimed_by ?", leased),
                    row -> Map.entry(row.getString(1), row.getString(2))));
        }
        return leases;
    }

    @Override
    public List<UnfinishedRow> leasedBy(String token, Instant until) throws SQLException {
        Sql leased = session.fromPending("claimed_until = ? AND claimed_by = ?", dialect.time(until), token);
        return session.query(Sql.of("SELECT " + Rows.unfinishedColumns(session) + " ?", leased), Rows::unfinished);
    }

    @Override
    public Set<Long> renew(String token, List<Long> ids, Change progress) throws SQLException {
        Sql until = Sql.of("claimed_until = ?", dialect.time(progress.dueAt()));
        return held(token, ids, session.updateAll(updates(token, ids, until, progress, true)));
    }

    @Override
    public Set<Long> lockHeld(String token, List<Long> ids) throws SQLException {
        if (strategy == ClaimStrategy.SKIP_LOCKED) {
            return new HashSet<>(session.queryByIds(
                    ids,
                    byId -> Sql.of("? FOR UPDATE", session.selectWhere(byId, "id", heldBy(token))),
                    row -> row.getLong(1)));
        }
        return held(token, ids, session.updateByIds(ids, Sql.of("attempts = attempts"), heldBy(token)));
    }

    private Set<Long> held(String token, List<Long> ids, int changed) throws SQLException {
        return new HashSet<>(
                changed == ids.size()
                        ? ids
                        : session.queryByIds(
                                ids, byId -> session.selectWhere(byId, "id", heldBy(token)), row -> row.getLong(1)));
    }

    @Override
    public int endLeases(List<Settlement> settlements, Instant now) throws SQLException {
        // Rows with the same change share a statement.
        Map<Map.Entry<String, Change>, List<Long>> groups = new LinkedHashMap<>();
        for (Settlement each : settlements) {
            groups.computeIfAbsent(Map.entry(each.token(), each.change()), unused -> new ArrayList<>())
                    .add(each.id());
        }
        List<Sql> statements = new ArrayList<>();
        groups.forEach((group, ids) ->
                statements.addAll(ending(group.getKey(), ids.stream().sorted().toList(), group.getValue(), now)));
        return session.updateAll(statements);
    }

    private List<Sql> ending(String token, List<Long> ids, Change change, Instant now) {
        if (session.subscription() != null && change.status() == Status.PUBLISHED) {
            return session.deletesByIds(ids, heldBy(token));
        }
        Sql state = switch (change.status()) {
            case PENDING -> Sql.of("claimed_until = ?", dialect.time(change.dueAt()));
            case PUBLISHED ->
                Sql.of(
                        "status = 'PUBLISHED', processed_at = CURRENT_TIMESTAMP, settled_at = ?, claimed_until = NULL, delivery = NULL",
                        dialect.time(now));
            case FAILED ->
                Sql.of(
                        "status = 'FAILED', failed_at = CURRENT_TIMESTAMP, settled_at = ?, claimed_until = NULL",
                        dialect.time(now));
        };
        return updates(token, ids, Sql.of("claimed_by = NULL, ?", state), change, false);
    }

    private List<Sql> updates(String token, List<Long> ids, Sql lease, Change change, boolean stillHeld) {
        List<Sql> set = new ArrayList<>(List.of(lease));
        if (change.attempts() != null) {
            set.add(Sql.of("attempts = ?", change.attempts()));
        }
        if (change.error() != null) {
            set.add(Sql.of("error_message = ?", Rows.unlessErased(Sql.of("?", change.error()), stillHeld)));
        }
        if (change.note() != null) {
            set.add(Sql.of("delivery = ?", change.note().toJson()));
        }
        return session.updatesByIds(ids, Sql.join(", ", set), heldBy(token));
    }

    private static Sql heldBy(String token) {
        return Sql.of("status = 'PENDING' AND claimed_by = ?", token);
    }

    @Override
    public void copy(List<Copy> copies, Instant now) throws SQLException {
        new CopyTable(outbox).insert(session, copies, now);
    }

    @Override
    public Set<String> withCopies(List<String> queues) throws SQLException {
        return new CopyTable(outbox).withRows(queues, List.of(Status.PENDING, Status.FAILED));
    }

    @Override
    public boolean hasAnyCopy() throws SQLException {
        return outbox.execute(dialect.first(1, "id", Sql.of("FROM " + new CopyTable(outbox).name())));
    }

    @Override
    public void park(List<Long> ids, Instant now) throws SQLException {
        session.updateByIds(
                ids,
                Sql.of("claimed_by = NULL, claimed_until = ?", dialect.time(Parking.BEHIND_KEY)),
                Sql.of("status = 'PENDING' AND (claimed_until IS NULL OR claimed_until < ?)", dialect.time(now)));
    }

    @Override
    public int unpark(List<Long> ids) throws SQLException {
        return session.updateByIds(ids, Sql.of("claimed_until = NULL"), Sql.of("status = 'PENDING' AND ?", isParked()));
    }

    @Override
    public boolean hasParkedRows() throws SQLException {
        return firstPending(isParked(), Syntax.DUE_ORDER).isPresent();
    }

    @Override
    public List<String> parkedKeys() throws SQLException {
        return session.query(
                Sql.of(
                        "SELECT DISTINCT partition_key ?",
                        session.fromPending(
                                "? AND ?", isParked(), Session.filter(Sql.of("partition_key IS NOT NULL")))),
                row -> row.getString(1));
    }

    private Sql isParked() {
        return Sql.of("claimed_until = ?", dialect.time(Parking.BEHIND_KEY));
    }

    @Override
    public List<RowState> waiting(Instant from, Instant to, String inNote, int limit) throws SQLException {
        return states(
                limit,
                session.fromPending(
                        "claimed_until >= ? AND claimed_until <= ? AND ?",
                        dialect.time(from),
                        dialect.time(to),
                        unheld(inNote, "\"missingSince\"")));
    }

    @Override
    public List<RowState> failedAtSubscribers(String inNote, int limit) throws SQLException {
        // No subscriber has failed an unreadable message. It stays where it is, or it would fail again and again.
        Sql readable = Sql.of("COALESCE(error_message, '') NOT LIKE ?", InboundMarks.UNREADABLE_REASON + "%");
        return states(
                limit,
                session.from(
                        Index.CLAIM,
                        dialect.hasStatus(Status.FAILED) + " AND ? AND ?",
                        unheld(inNote, "\"listened\""),
                        readable));
    }

    private static Sql unheld(String inNote, String notInNote) {
        return Session.filter(Sql.of(
                "claimed_by IS NULL AND (partition_key IS NOT NULL OR ?) AND ? AND NOT ?",
                noteContains("\"owed\""),
                noteContains(inNote),
                noteContains(notInNote)));
    }

    private static Sql noteContains(String text) {
        return Sql.of("(COALESCE(delivery, '') LIKE ? ESCAPE '!')", Sql.containing(text));
    }

    private List<RowState> states(int limit, Sql from) throws SQLException {
        return session.query(dialect.first(limit, Rows.stateColumns(session), from), Rows::state);
    }

    @Override
    public boolean makeDue(RowState row, DeliveryNote note, Instant now) throws SQLException {
        Sql unchanged = Sql.of(
                "status = '" + row.status() + "' AND attempts = ? AND claimed_by IS NULL AND ?",
                row.stored().attempts(),
                row.claimedUntil() == null
                        ? Sql.of("claimed_until IS NULL")
                        : Sql.of("claimed_until = ?", dialect.time(row.claimedUntil())));
        Sql due = Sql.of(
                "status = 'PENDING', failed_at = NULL, settled_at = NULL, claimed_until = ?, delivery = ?",
                dialect.time(now.minusMillis(1)),
                note.toJson());
        return session.updateByIds(List.of(row.id()), due, unchanged) == 1;
    }

    @Override
    public List<RowState> read(List<Long> ids) throws SQLException {
        return session.queryByIds(
                ids, byId -> session.selectWhere(byId, Rows.stateColumns(session), Rows.HAS_KNOWN_STATUS), Rows::state);
    }

    @Override
    public List<RowState> rowsOfEvents(Set<String> eventIds, boolean withPublished) throws SQLException {
        Session copies = outbox.on(outbox.table().deliveries(), null);
        String ofCopy =
                Rows.stateColumnsWithoutPayload(outbox.on(outbox.table().deliveries(), "any")) + ", subscription";
        Sql status = withPublished ? Rows.HAS_KNOWN_STATUS : Sql.of("status IN ('PENDING', 'FAILED')");
        List<RowState> rows = new ArrayList<>();
        for (List<String> piece : Sql.chunks(List.copyOf(eventIds), KEYS_PER_STATEMENT)) {
            Sql wanted = Sql.of("? AND ?", dialect.in("event_id", piece), Session.filter(status));
            rows.addAll(outbox.query(
                    Sql.of(
                            "SELECT " + Rows.stateColumnsWithoutPayload(outbox) + " ?",
                            outbox.from(Index.EVENT, "?", wanted)),
                    Rows::state));
            rows.addAll(copies.query(
                    Sql.of("SELECT " + ofCopy + " ?", copies.from(Index.EVENT, "?", wanted)),
                    row -> Rows.state(row).in(row.getString("subscription"))));
        }
        return rows;
    }

    @Override
    public List<UnfinishedRow> firstDue(Instant time, int limit) throws SQLException {
        Sql due = session.fromPending(
                "claimed_until <= ? ORDER BY " + dialect.text(Syntax.DUE_ORDER), dialect.time(time));
        return session.query(dialect.first(limit, Rows.unfinishedColumns(session), due), Rows::unfinished);
    }

    @Override
    public void requeue(List<StoredRow> delayed, Instant now) throws SQLException {
        outbox.atomically(() -> DelayedRows.requeue(outbox, delayed, now));
    }

    @Override
    public Map<Long, String> payloads(List<Long> ids, int largest) throws SQLException {
        return Rows.payloads(session, ids, largest);
    }

    @Override
    public OptionalLong firstUnattended(Instant now, Instant leaseEnd) throws SQLException {
        OptionalLong first = firstPending(Sql.of("claimed_until < ?", dialect.time(now)), Syntax.DUE_ORDER);
        if (first.isEmpty()) {
            first = firstPending(Sql.of("claimed_until IS NULL"), Syntax.FRESH_ORDER);
        }
        Sql leased = Sql.of(
                "claimed_until >= ? AND claimed_until <= ? AND ?",
                dialect.time(now),
                dialect.time(leaseEnd),
                Session.filter(Sql.of("claimed_by IS NOT NULL")));
        return first.isEmpty() || firstPending(leased, Syntax.DUE_ORDER).isPresent() ? OptionalLong.empty() : first;
    }

    private OptionalLong firstPending(Sql condition, Syntax order) throws SQLException {
        return session
                .numbers(dialect.first(1, "id", session.fromPending("? ORDER BY " + dialect.text(order), condition)))
                .stream()
                .mapToLong(Long::longValue)
                .findFirst();
    }

    @Override
    public OptionalLong adoptedUpTo(long id) throws SQLException {
        return session.subscription() == null
                ? new LaraFlyRows(session).adoptedUpTo(id)
                : OptionalLong.of(Long.MAX_VALUE);
    }

    @Override
    public void adopt(long id) throws SQLException {
        new LaraFlyRows(outbox).adopt(id);
    }

    @Override
    public void adopt(List<StoredRow> rows) throws SQLException {
        new LaraFlyRows(outbox).adopt(rows);
    }

    @Override
    public long lastId() throws SQLException {
        return session.numbers(Sql.of("SELECT MAX(id) FROM " + session.table())).get(0);
    }

    @Override
    public List<RowState> between(long afterId, long lastId, int limit) throws SQLException {
        Sql rows = session.from(
                Index.PRIMARY,
                "id > ? AND id <= ? AND ? ORDER BY id",
                afterId,
                lastId,
                Session.filter(Rows.HAS_KNOWN_STATUS));
        return session.query(dialect.first(limit, Rows.stateColumnsWithoutPayload(session), rows), Rows::state);
    }

    @Override
    public List<RowState> copiesBetween(List<String> queues, long afterId, long lastId, int limit) throws SQLException {
        // The queues are only a filter here, so that the index of outbox ids is the one that serves.
        Sql copies = outbox.on(outbox.table().deliveries(), null)
                .from(
                        Index.OUTBOX,
                        "outbox_id > ? AND outbox_id <= ? AND ? ORDER BY outbox_id",
                        afterId,
                        lastId,
                        Session.filter(dialect.in("subscription", queues)));
        String columns = Rows.stateColumnsWithoutPayload(CopyTable.queue(outbox, queues.get(0))) + ", subscription";
        return outbox.query(
                dialect.first(limit, columns, copies), row -> Rows.state(row).in(row.getString("subscription")));
    }

    @Override
    public boolean replaceNote(StoredRow row, DeliveryNote note) throws SQLException {
        Sql unchanged = Sql.of(
                "status <> 'PUBLISHED' AND ? AND COALESCE(delivery, '') = ?",
                HELD_BY_NOBODY,
                Objects.requireNonNullElse(row.delivery(), ""));
        return session.updateByIds(List.of(row.id()), Sql.of("delivery = ?", note.toJson()), unchanged) == 1;
    }

    @Override
    public List<NotedCopy> copiesOfKey(String key, long lastOutboxId) throws SQLException {
        return session.query(
                Sql.of(
                        "SELECT id, outbox_id, CASE WHEN status = 'PENDING' AND attempts = 0 AND claimed_by IS NULL"
                                + " THEN 1 ELSE 0 END, delivery ?",
                        session.from(
                                Index.KEY,
                                "partition_key = ? AND ?",
                                key,
                                Session.filter(Sql.of("outbox_id <= ?", lastOutboxId)))),
                row -> new NotedCopy(
                        row.getLong(1), row.getLong(2), row.getInt(3) == 1, DeliveryNote.parse(row.getString(4))));
    }

    @Override
    public int delete(List<Long> ids) throws SQLException {
        return session.deleteByIds(ids, HELD_BY_NOBODY);
    }

    @Override
    public Set<String> endExpiredLeases(Instant now) throws SQLException {
        Sql held = Session.filter(Sql.of("NOT ?", HELD_BY_NOBODY));
        Sql expired = Sql.of("claimed_until < ?", dialect.time(now));
        List<Long> ids = session.numbers(Sql.of("SELECT id ?", session.fromPending("? AND ?", expired, held)));
        session.updateByIds(
                ids.stream().sorted().toList(),
                Sql.of("claimed_by = ?", Copy.OF_A_DEAD_NODE),
                Sql.of("status = 'PENDING' AND ? AND ?", expired, held));
        Sql leased = session.fromPending("claimed_until < ? AND ?", dialect.time(Parking.EARLIEST), held);
        return new HashSet<>(session.query(Sql.of("SELECT claimed_by ?", leased), row -> row.getString(1)));
    }

    @Override
    public void lockSubscription(String name) throws SQLException {
        registry.lock(outbox, name);
    }

    @Override
    public void setBackfill(String subscription, @Nullable Backfill backfill) throws SQLException {
        registry.setBackfill(outbox, subscription, backfill);
    }
}
