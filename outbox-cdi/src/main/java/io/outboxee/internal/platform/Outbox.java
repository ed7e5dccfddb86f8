package io.outboxee.internal.platform;

import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.consume.Engine;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.platform.jpa.PersistenceContexts;
import io.outboxee.internal.store.StoreWriter;
import io.outboxee.internal.store.memory.MemoryStore;
import io.outboxee.internal.write.JpaState;
import io.outboxee.internal.write.Transactions;
import io.outboxee.internal.write.WriteTarget;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.transaction.Status;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The parts of the running outbox, for whoever needs one. The first call starts it, since the server may run the
 * application's start-up code before ours.
 */
@ApplicationScoped
public class Outbox implements WriteTarget {

    @Inject
    OutboxConfig config;

    @Inject
    Instance<Starter> starter;

    @Inject
    PersistenceContexts contexts;

    private volatile @Nullable Parts parts;

    /** Asking does not start it. */
    public boolean hasStarted() {
        return parts != null;
    }

    public OutboxConfig config() {
        return config;
    }

    /** One for each data source, the main one first. None under the provider {@code memory}. */
    public List<OutboxTable> tables() {
        return parts().tables();
    }

    /** By JNDI name; blank for the main one. Throws {@link IllegalArgumentException} if there is no such table. */
    public OutboxTable table(String connection) {
        String name = config.connection(connection);
        return tables().stream()
                .filter(each -> each.store().name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the provider is memory, which keeps no rows"));
    }

    /** What stands in for the tables under the provider {@code memory}. */
    public Optional<InMemory> inMemory() {
        return parts().inMemory();
    }

    /** The application's subscribers in calling order, whether or not this node consumes. */
    public List<Subscriber> subscribers() {
        return parts().subscribers();
    }

    /** Starts each task at once on a managed thread, outside any transaction. It ends with the application. */
    public Executor executor() {
        return parts().executor();
    }

    @Override
    public Transactions transactions() {
        return parts().transactions();
    }

    @Override
    public int transactionStatus() {
        int status = transactions().registry().getTransactionStatus();
        return status == Status.STATUS_NO_TRANSACTION && FiringPermit.followsRollback()
                ? Status.STATUS_ROLLEDBACK
                : status;
    }

    @Override
    public boolean allowsNoTransaction() {
        return FiringPermit.isGranted();
    }

    @Override
    public JpaState jpa() {
        return contexts;
    }

    @Override
    public StoreWriter storage(String connection) {
        return Objects.requireNonNull(parts().storages().get(config.connection(connection)));
    }

    @Override
    public List<StoreWriter> storages() {
        return config.connections().stream().map(this::storage).toList();
    }

    @Override
    public Clock clock() {
        return Clock.systemUTC();
    }

    /** For the {@link Starter}, before it lets anything run. */
    public void assemble(Parts assembled) {
        parts = assembled;
        for (OutboxTable table : assembled.tables()) {
            table.store()
                    .shareConnections(
                            () -> contexts.openConnection(table.store().name()));
        }
    }

    private Parts parts() {
        if (parts == null) {
            starter.get().awaitStart();
        }
        return Objects.requireNonNull(parts, "The outbox has not started");
    }

    /** The singleton that assembles the outbox as it is created. */
    public interface Starter {
        void awaitStart();
    }

    /** The one store of the provider {@code memory}, and its engine. */
    public record InMemory(MemoryStore store, Engine engine) {}

    public record Parts(
            Transactions transactions,
            Map<String, ? extends StoreWriter> storages,
            List<OutboxTable> tables,
            Optional<InMemory> inMemory,
            List<Subscriber> subscribers,
            Executor executor) {}
}
