package io.outboxee.internal.store.jdbc;

import io.outboxee.OutboxCounts;
import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.config.StoreSettings;
import io.outboxee.internal.row.ColumnText;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.Erasure;
import io.outboxee.internal.store.Heartbeats;
import io.outboxee.internal.store.InboundStore;
import io.outboxee.internal.store.SchemaDefect;
import io.outboxee.internal.store.StoreDescription;
import io.outboxee.internal.store.StoreWriter;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.store.admin.Search;
import io.outboxee.internal.store.admin.SearchableStore;
import io.outboxee.internal.store.jdbc.connection.Connector;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.queue.CopyTable;
import io.outboxee.internal.store.jdbc.queue.JdbcRowTable;
import io.outboxee.internal.store.jdbc.queue.LaraFlyRows;
import io.outboxee.internal.store.jdbc.schema.Inspection;
import io.outboxee.internal.store.jdbc.schema.Schema;
import io.outboxee.internal.store.jdbc.search.JdbcBacklogs;
import io.outboxee.internal.store.jdbc.search.JdbcPurge;
import io.outboxee.internal.store.jdbc.search.JdbcRepair;
import io.outboxee.internal.store.jdbc.search.JdbcSearch;
import io.outboxee.internal.store.jdbc.subscriptions.JdbcSubscriptions;
import io.outboxee.internal.store.jdbc.subscriptions.RegistryTable;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.write.inbox.Admission;
import io.outboxee.internal.write.inbox.InboxTable;
import io.outboxee.internal.write.inbox.Sighting;
import io.outboxee.internal.write.inbox.Verdict;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * The outbox and inbox tables of one data source. Only the methods of {@link StoreWriter} may be called inside a
 * caller's transaction; all else commits by itself.
 */
public final class JdbcStore implements SearchableStore, StoreWriter {

    private final String name;
    private final StoreSettings settings;
    private final Clock clock;
    private final Database database;
    private final RegistryTable registry;
    private final JdbcSubscriptions subscriptions;

    /** Touches no database. The executor runs all SQL outside callers' transactions: see {@link Connector}. */
    public JdbcStore(String name, DataSource dataSource, StoreSettings settings, Clock clock, Executor executor) {
        this.name = name;
        this.settings = settings;
        this.clock = clock;
        database = new Database(dataSource, settings.table(), settings.statementTimeout(), clock, executor);
        registry = new RegistryTable(settings.table());
        subscriptions = new JdbcSubscriptions(database, registry);
    }

    @Override
    public String name() {
        return name;
    }

    public Server server() throws SQLException {
        return database.server();
    }

    /** The strategy in use. Throws, naming the server and its version, if that cannot run a forced one. */
    public ClaimStrategy strategy() throws SQLException {
        return table(Registry.OUTBOX).strategy();
    }

    /** Migrates or validates the tables, as configured. */
    @Override
    public void prepare() throws SQLException {
        new Schema(database, Schema.FILES).prepare(settings.schema());
    }

    @Override
    public List<SchemaDefect> inspect() throws SQLException {
        return Inspection.of(database);
    }

    /** Writes the rows in order, as one batch, in the caller's transaction. */
    @Override
    public void insert(List<NewRow> rows) throws SQLException {
        database.inCallersTransaction(session -> Inserts.insert(session, rows, settings.channel(), clock.instant()));
    }

    @Override
    public List<Verdict> enterInInbox(String subscriber, List<Sighting> events) throws SQLException {
        ColumnText.identifier("subscriber", subscriber);
        events.forEach(event -> ColumnText.identifier("event id", event.eventId()));
        return database.inCallersTransaction(
                session -> Admission.enter(new JdbcInbox(session, subscriber, clock.instant()), events));
    }

    @Override
    public boolean stillHasInInbox(String subscriber, Sighting event) throws SQLException {
        return database.inCallersTransaction(
                session -> new JdbcInbox(session, subscriber, clock.instant()).stillHas(event));
    }

    @Override
    public boolean cancel(String eventId, Instant now) throws SQLException {
        return database.inCallersTransaction(session -> DelayedRows.cancel(session, eventId, now));
    }

    @Override
    public boolean hasDelayed(String eventId, Instant now) throws SQLException {
        return DelayedRows.exist(database, eventId, now);
    }

    /**
     * Makes the writes in a caller's transaction use the JDBC connection that JPA holds in it, whenever the supplier gives one.
     * Payara's pool would lend a second one, and transactions that had taken the whole pool would wait for each other.
     */
    public void shareConnections(Supplier<Optional<Object>> heldByJpa) {
        database.shareConnections(heldByJpa);
    }

    /** For the console, which has statements of its own. */
    public Database database() {
        return database;
    }

    public Probe probe() {
        return new Probe(database, clock);
    }

    public InboundStore inbound() {
        return new JdbcInboundStore(database, settings.channel(), clock);
    }

    @Override
    public StoreDescription describe() throws SQLException {
        ClaimStrategy configured = settings.claimStrategy();
        ClaimStrategy strategy = configured == ClaimStrategy.AUTO ? strategy() : configured;
        return server().describe(strategy);
    }

    @Override
    public JdbcRowTable table(String queue) {
        return new JdbcRowTable(database, queue, settings.claimStrategy(), registry);
    }

    @Override
    public Step failRowsFinishedElsewhere(Predicate<StoredRow> wanted) throws SQLException {
        return database.inOwnTransaction(
                session -> new LaraFlyRows(session).failThoseAcknowledged(wanted, clock.instant()));
    }

    @Override
    public Optional<Heartbeats> reserveHeartbeats(Duration limit) throws SQLException {
        return JdbcHeartbeats.reserve(database, limit);
    }

    @Override
    public List<InboxTable.Entry> readInbox(String subscriber, List<String> keys) throws SQLException {
        return database.inOwnTransaction(session -> new JdbcInbox(session, subscriber, clock.instant()).read(keys));
    }

    @Override
    public void emptyInbox(String subscriber) throws SQLException {
        Optional<String> last = Optional.of("");
        while (last.isPresent()) {
            String key = last.get();
            last = database.inOwnTransaction(
                    session -> new JdbcInbox(session, subscriber, clock.instant()).deleteAfter(key));
        }
    }

    @Override
    public SubscriptionStore subscriptions() {
        return subscriptions;
    }

    @Override
    public Erasure erasure() {
        return new JdbcErasure(database);
    }

    @Override
    public Instant lastAnswer() {
        return database.lastAnswer();
    }

    @Override
    public boolean meansDown(SQLException failure) {
        // Class 08 is a connection that has broken or was refused.
        return (String.valueOf(failure.getSQLState()).startsWith("08") && !(failure instanceof SQLTimeoutException))
                || database.failedAs(Dialect.Failure.UNKNOWN_TABLE, failure)
                || database.failedAs(Dialect.Failure.DENIED, failure);
    }

    @Override
    public OutboxCounts counts() throws SQLException {
        return JdbcBacklogs.events(database, clock.instant(), registry::read);
    }

    @Override
    public Search search() {
        return new JdbcSearch(database);
    }

    @Override
    public List<Long> replay(String queue, List<Long> ids) throws SQLException {
        return database.inOwnTransaction(
                session -> JdbcRepair.replay(CopyTable.queue(session, queue), ids, clock.instant()));
    }

    @Override
    public List<RowState> discard(String queue, List<Long> ids, Status status) throws SQLException {
        return database.inOwnTransaction(session ->
                session.atomically(() -> JdbcRepair.discard(session, queue, ids, status, registry, clock.instant())));
    }

    @Override
    public long purgePublished(Instant cutoff, Runnable pause) throws SQLException {
        return new JdbcPurge(database, cutoff, pause).published(registry);
    }

    @Override
    public long purgeInbox(Instant cutoff, List<? extends SearchableStore> outboxes, Runnable pause)
            throws SQLException {
        return new JdbcPurge(database, cutoff, pause).inbox(outboxes);
    }
}
