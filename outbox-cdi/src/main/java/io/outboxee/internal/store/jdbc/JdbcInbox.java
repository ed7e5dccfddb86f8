package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Feature;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import io.outboxee.internal.write.inbox.Admission;
import io.outboxee.internal.write.inbox.InboxTable;
import io.outboxee.internal.write.inbox.Sighting;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@link InboxTable} in SQL. A duplicate key does not abort the caller's transaction. */
final class JdbcInbox implements InboxTable {

    private static final int ENTRIES_PER_STATEMENT = 1000;

    private final Session inbox;
    private final Dialect dialect;
    private final Sql subscriber;
    private final Sql time;

    JdbcInbox(Session outbox, String subscriber, Instant now) {
        this.subscriber = Sql.of("?", subscriber);
        inbox = outbox.on(outbox.table().inbox(), null);
        dialect = outbox.dialect();
        time = dialect.time(now);
    }

    @Override
    public Set<String> add(List<Entry> entries) throws SQLException {
        Set<String> added = new HashSet<>();
        for (List<Entry> piece : Sql.chunks(entries, ENTRIES_PER_STATEMENT)) {
            if (!dialect.lacks(Syntax.INSERT_OR_RENEW)) {
                added.addAll(addOrRenew(piece));
            } else if (piece.size() == 1 || dialect.has(Feature.DUPLICATE_ENDS_TRANSACTION)) {
                added.addAll(addEach(piece));
            } else {
                added.addAll(addTogether(piece));
            }
        }
        return added;
    }

    @Override
    public List<Entry> read(List<String> keys) throws SQLException {
        List<Entry> found = new ArrayList<>();
        for (List<String> piece : Sql.chunks(keys, ENTRIES_PER_STATEMENT)) {
            Sql query = inbox.selectWhere(
                    byKeys(piece), "event_id, identity_hash, fingerprint, outbox_id, shared_id", Sql.of("1 = 1"));
            found.addAll(inbox.query(
                    dialect.sql(Syntax.LATEST_COMMITTED, query),
                    row -> new Entry(
                            row.getString(1), number(row, 2), number(row, 3), number(row, 4), row.getString(5))));
        }
        return found;
    }

    /** Where any statement shows that the transaction has ended, the entry is not read, which halved a listener's rate. */
    boolean stillHas(Sighting event) throws SQLException {
        return dialect.has(Feature.ENDED_TRANSACTION_FAILS)
                ? inbox.execute(Sql.of("SELECT 1"))
                : Admission.hasEntryOf(this, event);
    }

    @Override
    public void touch(List<String> keys) throws SQLException {
        for (List<String> piece : Sql.chunks(keys, ENTRIES_PER_STATEMENT)) {
            inbox.update(inbox.updateWhere(
                    byKeys(piece), Sql.of("processed_at = ?", time), Sql.of("processed_at < ?", time)));
        }
    }

    /**
     * Deletes the first entries whose keys come after this one, and returns the last key, unless none was left. Going on
     * from there spares each batch the index entries of those before it.
     */
    Optional<String> deleteAfter(String key) throws SQLException {
        Sql later = Sql.of("FROM " + inbox.table() + " WHERE subscriber = ? AND event_id > ?", subscriber, key);
        List<String> keys = inbox.query(
                dialect.first(ENTRIES_PER_STATEMENT, "event_id", Sql.of("? ORDER BY event_id", later)),
                row -> row.getString(1));
        if (keys.isEmpty()) {
            return Optional.empty();
        }
        inbox.update(Sql.of(dialect.text(Syntax.DELETE_BY_ID, inbox.table()) + " WHERE ?", byKeys(keys)));
        return Optional.of(keys.get(keys.size() - 1));
    }

    private Sql byKeys(List<String> keys) {
        return Sql.of("subscriber = ? AND ?", subscriber, dialect.in("event_id", keys));
    }

    private List<String> addOrRenew(List<Entry> entries) throws SQLException {
        List<String> keys = entries.stream().map(Entry::key).toList();
        int renewed =
                inbox.update(dialect.sql(Syntax.INSERT_OR_RENEW, inbox.table(), rows(entries), time)) - keys.size();
        if (renewed == 0 || renewed == keys.size()) {
            return renewed == 0 ? keys : List.of();
        }
        Sql added = inbox.selectWhere(byKeys(keys), "event_id", Sql.of("processed_at = ?", time));
        return inbox.query(dialect.sql(Syntax.LATEST_COMMITTED, added), row -> row.getString(1));
    }

    private List<String> addTogether(List<Entry> entries) throws SQLException {
        Sql insert = dialect.sql(Syntax.INSERT_ALL_ONCE, inbox.table(), rows(entries));
        if (dialect.has(Feature.UPDATE_RETURNING)) {
            return inbox.query(insert, row -> row.getString(1));
        }
        // An update count would not tell which entries are new. So a duplicate fails this statement, though not the
        // transaction, and the entries are then added one by one.
        return isNew(insert) ? entries.stream().map(Entry::key).toList() : addEach(entries);
    }

    private List<String> addEach(List<Entry> entries) throws SQLException {
        List<String> added = new ArrayList<>();
        for (Entry entry : entries) {
            if (isNew(dialect.sql(
                    Syntax.INSERT_ONCE, inbox.table(), subscriber, Sql.of("?", entry.key()), otherColumns(entry)))) {
                added.add(entry.key());
            }
        }
        return added;
    }

    private Sql rows(List<Entry> entries) {
        if (dialect.has(Feature.ARRAYS)) {
            // One statement serves every number of entries, so the server need not parse and plan it again.
            return Sql.of(
                    "SELECT ?, e.id, ?, e.identity_hash, e.fingerprint, e.outbox_id, e.shared_id"
                            + " FROM unnest(?, ?, ?, ?, ?) AS e (id, identity_hash, fingerprint, outbox_id, shared_id)",
                    subscriber,
                    time,
                    entries.stream().map(Entry::key).toArray(String[]::new),
                    entries.stream().map(Entry::identityHash).toArray(Long[]::new),
                    entries.stream().map(Entry::fingerprint).toArray(Long[]::new),
                    entries.stream().map(Entry::outboxId).toArray(Long[]::new),
                    entries.stream().map(Entry::sharedId).toArray(String[]::new));
        }
        List<Sql> rows = entries.stream()
                .map(entry -> Sql.of("(?, ?, ?)", subscriber, entry.key(), otherColumns(entry)))
                .toList();
        return Sql.of("VALUES ?", Sql.join(", ", rows));
    }

    /** The values of {@link Syntax#INBOX_COLUMNS} after the key. */
    private Sql otherColumns(Entry entry) {
        return Sql.of(
                "?, ?, ?, ?, ?",
                time,
                value(entry.identityHash()),
                value(entry.fingerprint()),
                value(entry.outboxId()),
                value(entry.sharedId()));
    }

    /** A null parameter is bound as text, which PostgreSQL refuses for a number. */
    private static Sql value(@Nullable Object value) {
        return value == null ? Sql.of("NULL") : Sql.of("?", value);
    }

    private static @Nullable Long number(ResultSet row, int column) throws SQLException {
        long number = row.getLong(column);
        return row.wasNull() ? null : number;
    }

    private boolean isNew(Sql insert) throws SQLException {
        try {
            return inbox.execute(insert);
        } catch (SQLException failure) {
            // Where a duplicate can end the transaction, going on would store the rest of the work outside it.
            if (dialect.classify(failure) == Dialect.Failure.DUPLICATE
                    && !dialect.has(Feature.DUPLICATE_ENDS_TRANSACTION)) {
                return false;
            }
            throw failure;
        }
    }
}
