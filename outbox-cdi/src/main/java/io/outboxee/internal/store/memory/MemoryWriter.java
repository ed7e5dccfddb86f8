package io.outboxee.internal.store.memory;

import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.store.StoreWriter;
import io.outboxee.internal.write.inbox.Admission;
import io.outboxee.internal.write.inbox.Sighting;
import io.outboxee.internal.write.inbox.Verdict;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** Writes one connection's events to a {@link MemoryStore}, and has that connection's inbox. */
public final class MemoryWriter implements StoreWriter {

    private final TransactionSynchronizationRegistry registry;
    private final MemoryCancellations cancellations;
    private final MemoryInbox inbox;
    private final Runnable requireRoom;
    private final Consumer<List<NewRow>> committed;

    /** The third argument refuses a transaction's events by throwing. */
    public MemoryWriter(
            MemoryStore store,
            TransactionSynchronizationRegistry registry,
            Runnable requireRoom,
            Consumer<List<NewRow>> committed) {
        this.requireRoom = requireRoom;
        this.registry = registry;
        cancellations = store.cancellations();
        this.committed = committed;
        inbox = new MemoryInbox(registry);
        store.inboxes.add(inbox);
    }

    @Override
    public void insert(List<NewRow> rows) {
        // The transaction holds them until it has committed.
        requireRoom.run();
    }

    @Override
    public void committed(List<NewRow> rows) {
        committed.accept(rows);
    }

    @Override
    public List<Verdict> enterInInbox(String subscriber, List<Sighting> events) throws SQLException {
        return Admission.enter(inbox.of(subscriber), events);
    }

    @Override
    public boolean stillHasInInbox(String subscriber, Sighting event) throws SQLException {
        return Admission.hasEntryOf(inbox.of(subscriber), event);
    }

    @Override
    public boolean cancel(String eventId, Instant now) throws SQLException {
        Object transaction = registry.getTransactionKey();
        boolean cancelled = cancellations.begin(eventId, now, transaction);
        if (cancelled) {
            Completion.register(registry, kept -> cancellations.end(eventId, transaction, kept));
        }
        return cancelled;
    }

    /** There is no data source to keep out of the transaction, so {@link #cancel} may as well look. */
    @Override
    public boolean hasDelayed(String eventId, Instant now) {
        return true;
    }
}
