package io.outboxee.internal.store.jdbc.subscriptions;

import io.outboxee.internal.config.TableName;
import io.outboxee.internal.model.Copy;
import io.outboxee.internal.model.DeliveryNote;
import io.outboxee.internal.model.EventIds;
import io.outboxee.internal.model.Registration;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.model.StoredRow;
import io.outboxee.internal.store.Copies;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The table of copies, in the transaction of a session on the outbox. */
record CopyTable(Session outbox) implements Copies {
    /** With this many notes, a statement stays within SQL Server's 2,100 parameters. */
    private static final int NOTES_PER_STATEMENT = 8;

    private static final String COPIED = "destination, event_type, headers, event_id, partition_key";

    TableName name() {
        return outbox.locate(outbox.table().deliveries());
    }

    Session of(@Nullable String subscription) {
        return outbox.on(name(), subscription);
    }

    @Override
    public boolean any() throws SQLException {
        return outbox.execute(firstCopy());
    }

    Sql firstCopy() {
        return outbox.dialect().first(1, "id", Sql.of("FROM " + name()));
    }

    @Override
    public boolean areOwed(String subscription, String subscriber, @Nullable String key) throws SQLException {
        // Whatever JSON or LIKE might treat specially matches anything.
        String id = subscriber.equals(Registration.ANY) ? subscriber : subscriber.replaceAll("[^A-Za-z0-9.-]+", "%");
        Sql names = Session.filter(
                Sql.of("delivery LIKE ? OR delivery LIKE ?", "%\"for\":%\"" + id + "\"%", "%\"for\":_\"*\"%"));
        Session copies = of(subscription);
        for (Status status : List.of(Status.PENDING, Status.FAILED)) {
            Sql rows = key == null ? withStatus(copies, status) : copies.fromKey(Sql.of("?", key), status, "");
            if (copies.execute(copies.dialect().first(1, "id", Sql.of("? AND ?", rows, names)))) {
                return true;
            }
        }
        return false;
    }

    static Sql withStatus(Session session, Status status) {
        return session.from(Index.CLAIM, session.dialect().hasStatus(status));
    }

    /** Gives LaraFly's rows the event id that they are known by, which a copy could no longer derive. */
    void identify(List<StoredRow> rows) throws SQLException {
        for (StoredRow row : rows) {
            if (row.eventId() == null) {
                String payload = row.payload() != null
                        ? row.payload()
                        : outbox.query(Rows.payload(outbox, row.id()), found -> found.getString(1)).stream()
                                .findFirst()
                                .orElse("");
                outbox.updateByIds(
                        List.of(row.id()),
                        Sql.of("event_id = ?", EventIds.of(row, payload)),
                        Sql.of("event_id IS NULL"));
            }
        }
    }

    /**
     * Inserts copies that are in the order of their outbox ids. The payloads never leave the database.
     *
     * @param idOffset zero to have the database give the ids; else what to add to the outbox ids
     */
    void insert(List<Copy> copies, long idOffset, Instant now) throws SQLException {
        Map<String, List<Copy>> bySubscription =
                copies.stream().collect(Collectors.groupingBy(Copy::subscription, TreeMap::new, Collectors.toList()));
        List<Sql> inserts = new ArrayList<>();
        for (List<Copy> all : bySubscription.values()) {
            Map<DeliveryNote, List<Long>> run = new LinkedHashMap<>();
            Copy first = all.get(0);
            int size = 0;
            for (Copy copy : all) {
                boolean alike = copy.status() == first.status()
                        && copy.keepsAttempts() == first.keepsAttempts()
                        && Objects.equals(copy.dueAt(), first.dueAt());
                if (!alike
                        || size == SubscriptionStore.STEP
                        || (run.size() == NOTES_PER_STATEMENT && !run.containsKey(copy.note()))) {
                    inserts.add(insertOf(first, run, idOffset, now));
                    run.clear();
                    first = copy;
                    size = 0;
                }
                run.computeIfAbsent(copy.note(), unused -> new ArrayList<>()).add(copy.outboxId());
                size++;
            }
            inserts.add(insertOf(first, run, idOffset, now));
        }
        outbox.updateAll(inserts);
    }

    private Sql insertOf(Copy like, Map<DeliveryNote, List<Long>> idsByNote, long idOffset, Instant now) {
        Dialect dialect = outbox.dialect();
        List<Sql> cases = new ArrayList<>();
        idsByNote.forEach((note, ids) -> cases.add(Sql.of("WHEN ? THEN ?", dialect.in("id", ids), note.toJson())));
        Sql note = cases.size() == 1 ? Sql.of("?", like.note().toJson()) : Sql.of("CASE ? END", Sql.join(" ", cases));
        String settled = like.status() == Status.FAILED ? Rows.settledAt(dialect) : "NULL";
        // Where created_at is set, the copy's age starts there. A row without a key may have been delayed until now.
        Sql created = idOffset == 0
                ? Sql.of("CASE WHEN partition_key IS NULL AND attempts = 0 THEN ? END", dialect.time(now))
                : dialect.time(now);
        TableName table = name();
        Sql insert = Sql.of(
                "INSERT INTO " + table + " (" + (idOffset == 0 ? "" : "id, ") + "subscription, outbox_id, payload, "
                        + COPIED
                        + ", status, attempts, error_message, claimed_until, delivery, created_at, stored_at, settled_at) SELECT ??, id, "
                        + dialect.text(Syntax.PAYLOAD) + ", " + COPIED + ", '" + like.status() + "', "
                        + (like.keepsAttempts() ? "attempts, error_message" : "0, NULL") + ", ?, ?, ?, "
                        + Rows.storedAt(dialect) + ", " + settled
                        + " FROM " + outbox.through(Index.PRIMARY) + " WHERE ? ORDER BY id",
                idOffset == 0 ? Sql.of("") : Sql.of("? + ?, ", dialect.sql(Syntax.SIGNED, "id"), idOffset),
                like.subscription(),
                dialect.time(like.dueAt()),
                note,
                created,
                dialect.in(
                        "id", idsByNote.values().stream().flatMap(List::stream).toList()));
        return idOffset == 0 ? insert : dialect.sql(Syntax.WITH_OWN_IDS, table, insert);
    }
}
