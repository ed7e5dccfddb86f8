package io.outboxee.internal.store.jdbc.subscriptions;

import io.outboxee.internal.config.StoreSettings;
import io.outboxee.internal.model.Backlog;
import io.outboxee.internal.model.Backlogs;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.model.Survey;
import io.outboxee.internal.store.Copies;
import io.outboxee.internal.store.Routing;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.store.WorkQueue;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.JdbcQueue;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.ordering.ClaimGate;
import io.outboxee.internal.store.jdbc.search.JdbcCopySearch;
import io.outboxee.internal.store.jdbc.search.JdbcCounts;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Subscriptions in two tables beside the outbox. */
public final class JdbcSubscriptions implements SubscriptionStore {
    private static final int OUTBOX_PENDING = -1;
    private static final int OUTBOX_FAILED = -2;
    private static final int ANY_COPY = -3;
    private static final int PROBES_PER_STATEMENT = 200;

    private final Database database;
    private final StoreSettings settings;
    private final Clock clock;
    private final RegistryTable table;
    private final StuckRowRouter stuckRows;
    private final Backfills backfills;

    public JdbcSubscriptions(Database database, StoreSettings settings, Clock clock) {
        this.database = database;
        this.settings = settings;
        this.clock = clock;
        table = new RegistryTable(database.table());
        stuckRows = new StuckRowRouter(database, table);
        backfills = new Backfills(database, table);
    }

    @Override
    public WorkQueue outbox(Routing routing) {
        return new JdbcQueue(database, settings.claimStrategy(), new OutboxGate(table, routing, clock));
    }

    @Override
    public WorkQueue queue(String subscription) {
        return new JdbcQueue(
                database.on(database.table().deliveries()).of(subscription),
                settings.claimStrategy(),
                (session, hasRows) -> hasRows ? admit(subscription, table.read(session)) : ClaimGate.Admission.OPEN);
    }

    private static ClaimGate.Admission admit(String subscription, Registry registry) {
        return registry.isOpen(subscription) ? new ClaimGate.Admission.Open(registry) : ClaimGate.Admission.CLOSED;
    }

    @Override
    public Survey survey() throws SQLException {
        return database.inOwnTransaction(session -> {
            Registry registry = table.read(session);
            List<String> names = registry.names();
            CopyTable copies = new CopyTable(session);
            List<Sql> probes = new ArrayList<>(List.of(
                    probe(OUTBOX_PENDING, first(session, Status.PENDING)),
                    probe(OUTBOX_FAILED, first(session, Status.FAILED)),
                    probe(ANY_COPY, copies.firstCopy())));
            for (int i = 0; i < names.size(); i++) {
                probes.add(probe(i, first(copies.of(names.get(i)), Status.PENDING)));
            }
            Set<Integer> found = new HashSet<>();
            for (List<Sql> piece : Sql.chunks(probes, PROBES_PER_STATEMENT)) {
                found.addAll(session.query(Sql.join(" UNION ALL ", piece), row -> row.getInt(1)));
            }
            return new Survey(
                    registry,
                    found.stream().filter(index -> index >= 0).map(names::get).collect(Collectors.toSet()),
                    found.contains(ANY_COPY),
                    found.contains(OUTBOX_PENDING),
                    found.contains(OUTBOX_FAILED));
        });
    }

    private static Sql first(Session session, Status status) {
        return session.dialect().first(1, "id", CopyTable.withStatus(session, status));
    }

    private static Sql probe(int number, Sql firstRow) {
        return Sql.of("SELECT " + number + " AS probe FROM (?) p" + (number - ANY_COPY), firstRow);
    }

    @Override
    public Copies copies() {
        return new Copies() {
            @Override
            public boolean any() throws SQLException {
                return database.inOwnTransaction(session -> new CopyTable(session).any());
            }

            @Override
            public boolean areOwed(String subscription, String subscriber, @Nullable String key) throws SQLException {
                return database.inOwnTransaction(
                        session -> new CopyTable(session).areOwed(subscription, subscriber, key));
            }
        };
    }

    @Override
    public Backlogs backlogs(int limit, Instant now) throws SQLException {
        // The outbox first, so that a row which is routed meanwhile is not missed.
        Backlog outbox = backlog(database, limit, now);
        Map<String, Backlog> copies = new TreeMap<>();
        JdbcCopySearch search = new JdbcCopySearch(database);
        for (String name : search.subscriptions()) {
            copies.put(name, backlog(search.of(name), limit, now));
        }
        return new Backlogs(outbox, copies);
    }

    private static Backlog backlog(Database rows, int limit, Instant now) throws SQLException {
        JdbcCounts counts = new JdbcCounts(rows, Clock.fixed(now, ZoneOffset.UTC));
        return limit == ALL ? counts.backlog() : counts.backlogUpTo(limit);
    }

    @Override
    public boolean save(Registry before, Registry after) throws SQLException {
        try {
            return database.inOwnTransaction(session -> session.atomically(() -> {
                table.save(session, before, after);
                return true;
            }));
        } catch (RegistryTable.Outdated changedMeanwhile) {
            return false;
        }
    }

    @Override
    public boolean setPaused(String subscription, boolean paused) throws SQLException {
        return database.inOwnTransaction(session -> table.setPaused(session, subscription, paused));
    }

    @Override
    public int routeStuckRows(Routing routing, boolean retrying, Instant now) throws SQLException {
        return stuckRows.route(routing, retrying, now);
    }

    @Override
    public boolean beginBackfill(String subscription, Instant since, Instant now) throws SQLException {
        return backfills.begin(subscription, since, now);
    }

    @Override
    public OptionalInt continueBackfill(String subscription, Instant now) throws SQLException {
        return backfills.step(subscription, now);
    }

    @Override
    public int deleteCopies(String subscription) throws SQLException {
        return database.inOwnTransaction(session -> {
            Session copies = new CopyTable(session).of(subscription);
            List<Long> ids =
                    copies.numbers(copies.dialect().first(STEP, "id", CopyTable.withStatus(copies, Status.PENDING)));
            if (ids.isEmpty()) {
                ids = copies.numbers(copies.dialect().first(STEP, "id", CopyTable.withStatus(copies, Status.FAILED)));
            }
            return copies.deleteByIds(ids, Sql.of("1 = 1"));
        });
    }
}
