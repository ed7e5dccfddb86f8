package io.outboxee.internal.platform;

import io.outboxee.OutboxAdmin;
import io.outboxee.Subscriptions;
import io.outboxee.internal.admin.EmptyAdmin;
import io.outboxee.internal.admin.Eraser;
import io.outboxee.internal.admin.Finder;
import io.outboxee.internal.admin.InboundStatus;
import io.outboxee.internal.admin.Repairer;
import io.outboxee.internal.admin.StatusMonitor;
import io.outboxee.internal.admin.StoreAdmin;
import io.outboxee.internal.admin.StoreStatus;
import io.outboxee.internal.admin.SubscriptionAdmin;
import io.outboxee.internal.config.Provider;
import io.outboxee.internal.consume.Engine;
import io.outboxee.internal.payload.PayloadCodec;
import io.outboxee.internal.payload.PersonalData;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.internal.write.EventWriter;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** The running outbox, as health, metrics, retention and the console see it. It also produces {@link OutboxAdmin} and {@link Subscriptions}. */
@ApplicationScoped
public class Administration {

    @Inject
    Outbox outbox;

    @Inject
    PayloadCodec codec;

    @Inject
    PersonalData personal;

    @Inject
    UnheardTypes unheard;

    @Inject
    EventWriter writer;

    private final List<Supplier<InboundStatus>> sources = new CopyOnWriteArrayList<>();
    private final Map<String, StatusMonitor> monitors = new ConcurrentHashMap<>();

    @Produces
    @ApplicationScoped
    OutboxAdmin admin() {
        return outbox.config().provider() == Provider.MEMORY
                ? new EmptyAdmin(
                        new Eraser(List.of(outbox.inMemory().orElseThrow().store()), personal))
                : store("");
    }

    @Produces
    @ApplicationScoped
    Subscriptions subscriptions() {
        return subscriptionsOn("");
    }

    /** The subscriptions of the store with this JNDI name, or of the main one if blank. */
    public SubscriptionAdmin subscriptionsOn(String connection) {
        String name = outbox.config().connection(connection);
        return outbox.inMemory()
                .map(memory -> subscriptionsOf(memory.store(), memory.engine(), memory.engine()::wakeAll))
                .orElseGet(() -> {
                    OutboxTable table = outbox.table(name);
                    return subscriptionsOf(table.store(), table.engine(), table::wakeAll);
                });
    }

    private SubscriptionAdmin subscriptionsOf(Store store, Engine engine, Runnable wakeAll) {
        return new SubscriptionAdmin(
                store,
                new SubscriptionAdmin.Node(engine, outbox.subscribers(), wakeAll, writer::hasUncommitted),
                Clock.systemUTC(),
                this::subscriptionsOn);
    }

    /** The store with this JNDI name, or the main one if blank. Throws {@link IllegalArgumentException} if there is none. */
    public StoreAdmin store(String connection) {
        OutboxTable table = outbox.table(connection);
        List<JdbcStore> stores =
                outbox.tables().stream().map(OutboxTable::store).toList();
        return new StoreAdmin(
                table.store(),
                stores,
                new Finder(table.store(), codec::read),
                new Repairer(table.store(), outbox.config().subscriptions()::blocksOnFailure, table::wakeAll),
                new Eraser(stores, personal),
                Clock.systemUTC(),
                this::store);
    }

    /** The status of each table, the main one first. Returns within two seconds, even if every database hangs. */
    public List<StoreStatus> status() {
        return StatusMonitor.statusOf(
                outbox.tables().stream().map(this::monitorOf).toList());
    }

    /** The same for the table on one connection. */
    public StoreStatus status(String connection) {
        return StatusMonitor.statusOf(List.of(monitorOf(outbox.table(connection))))
                .get(0);
    }

    /** The status of each source that this node receives from, by name. It never waits. */
    public List<InboundStatus> inbound() {
        return sources.stream().map(Supplier::get).toList();
    }

    /** For the singleton that starts the sources. */
    public void addSource(Supplier<InboundStatus> source) {
        sources.add(source);
    }

    /** How many events of each type this node has finished because nobody wants them. It never waits. */
    public Map<String, Long> unheard() {
        return unheard.counts();
    }

    private StatusMonitor monitorOf(OutboxTable table) {
        return monitors.computeIfAbsent(
                table.store().name(),
                unused -> new StatusMonitor(
                        table.store(),
                        table.engine()::status,
                        StatusMonitor.QUICK_ROWS,
                        outbox.executor(),
                        Clock.systemUTC()));
    }
}
