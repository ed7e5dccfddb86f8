package io.outboxee.internal.store.memory;

import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.Parking;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.Erasure;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import io.outboxee.internal.write.inbox.InboxTable;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A store on the heap. Rows get their ids, and can be claimed, once their transaction has committed. */
public final class MemoryStore implements Store {
    /** One for each connection that writes to this store. */
    final List<MemoryInbox> inboxes = new CopyOnWriteArrayList<>();

    private final Clock clock;
    private final MemorySubscriptions state;
    private final MemoryTable outbox;
    private final MemoryCancellations cancellations;

    private MemoryStore(Clock clock, boolean likeATable) {
        this.clock = clock;
        state = new MemorySubscriptions(likeATable);
        outbox = state.table(Registry.OUTBOX);
        cancellations = new MemoryCancellations(state, outbox);
    }

    /** For the provider {@code memory}: settled rows are dropped, and as there is no other node, leases never end. */
    public static MemoryStore forOneNode(Clock clock) {
        return new MemoryStore(clock, false);
    }

    /** Keeps every row, and serves any number of engines. */
    public static MemoryStore likeATable(Clock clock) {
        return new MemoryStore(clock, true);
    }

    @Override
    public String name() {
        return "memory";
    }

    @Override
    public void prepare() {}

    @Override
    public RowTable table(String queue) {
        return new MemoryRows(state, queue);
    }

    @Override
    public List<InboxTable.Entry> readInbox(String subscriber, List<String> keys) {
        return inboxes.stream()
                .flatMap(inbox -> inbox.readCommitted(subscriber, keys).stream())
                .toList();
    }

    @Override
    public void emptyInbox(String subscriber) {
        inboxes.forEach(inbox -> inbox.empty(subscriber));
    }

    @Override
    public SubscriptionStore subscriptions() {
        return state;
    }

    @Override
    public Erasure erasure() {
        return new MemoryErasure(state, inboxes);
    }

    @Override
    public boolean keepsFailedRows() {
        return outbox.isLikeATable;
    }

    @Override
    public boolean leasesExpire() {
        return outbox.isLikeATable;
    }

    public MemoryCancellations cancellations() {
        return cancellations;
    }

    public void append(List<NewRow> rows) {
        synchronized (state) {
            insert(rows).run();
        }
    }

    /** Gives the rows their ids now, as a database does. Nobody sees them until the result is run, which commits them. */
    public Runnable insert(List<NewRow> rows) {
        Instant now = Instant.ofEpochMilli(clock.millis());
        List<MemoryRow> inserted = new ArrayList<>(rows.size());
        synchronized (state) {
            for (NewRow row : rows) {
                inserted.add(new MemoryRow(StoredRow.of(state.nextOutboxId(), row, now), row.delayAt(now)));
            }
        }
        return () -> {
            synchronized (state) {
                inserted.forEach(outbox::add);
            }
        };
    }

    /** The outbox, and every queue that has ever had a copy. */
    public Set<String> queues() {
        return state.queues();
    }

    /** Every row of a queue, by id. */
    public List<RowState> rows(String queue) {
        synchronized (state) {
            return state.table(queue).rows.values().stream()
                    .map(MemoryRow::state)
                    .toList();
        }
    }

    /** As {@link io.outboxee.OutboxAdmin#replay(long)}. */
    public void replay(String queue, long id) {
        synchronized (state) {
            MemoryRow row = state.table(queue).rows.get(id);
            if (row != null && row.status == Status.FAILED) {
                state.table(queue)
                        .update(
                                row,
                                null,
                                Change.waitUntil(clock.instant().minusMillis(1)).withAttempts(0));
            }
        }
    }

    /** Deletes a row unless it is leased. The caller must release its key. */
    public boolean discard(String queue, long id) {
        synchronized (state) {
            MemoryTable table = state.table(queue);
            Optional<MemoryRow> free =
                    Optional.ofNullable(table.rows.get(id)).filter(row -> !table.isLeased(row, clock.instant()));
            free.ifPresent(table::remove);
            free.map(row -> outbox.rows.get(row.event.outboxId()))
                    .ifPresent(source -> source.discardedFrom = Stream.concat(
                                    source.discardedFrom.stream(),
                                    Stream.of(state.registry().subscriptionOf(queue)))
                            .distinct()
                            .sorted()
                            .toList());
            return free.isPresent();
        }
    }

    /** Whether any row is due or leased, apart from those of the given subscriptions. */
    public boolean isBusy(Set<String> ignoring) {
        synchronized (state) {
            return openTables(ignoring)
                    .anyMatch(table -> !table.fresh.isEmpty()
                            || !table.claimed.isEmpty()
                            || table.due(clock.instant()).findAny().isPresent()
                            || table.hasParkedHead());
        }
    }

    /** When the next row that waits for a time comes due. */
    public Optional<Instant> nextDue() {
        synchronized (state) {
            Instant now = clock.instant();
            return openTables(Set.of())
                    .flatMap(table -> table.timed.stream()
                            .map(row -> Objects.requireNonNull(row.claimedUntil))
                            .filter(now::isBefore)
                            .limit(1))
                    .filter(Parking.EARLIEST::isAfter)
                    .min(Comparator.naturalOrder());
        }
    }

    /**
     * Moves due times that equal the present slightly back. A row is claimed only after its due time, so with a clock
     * that stands still these would never be claimed.
     */
    public void includePresent() {
        synchronized (state) {
            Instant now = clock.instant();
            openTables(Set.of())
                    .forEach(table -> table.timed.stream()
                            .takeWhile(row ->
                                    !Objects.requireNonNull(row.claimedUntil).isAfter(now))
                            .filter(row -> row.claimedBy == null && now.equals(row.claimedUntil))
                            .toList()
                            .forEach(row -> table.update(row, null, Change.waitUntil(now.minusMillis(1)))));
        }
    }

    /** Makes the published rows among the latest {@code count} pending again, as if their settlements had been lost. */
    public void repeatLatest(int count) {
        synchronized (state) {
            for (MemoryRow row :
                    outbox.rows.descendingMap().values().stream().limit(count).toList()) {
                if (row.status == Status.PUBLISHED) {
                    outbox.remove(row);
                    outbox.add(new MemoryRow(row.event, null));
                }
            }
        }
    }

    /** How many rows and copies it holds. */
    public int size() {
        synchronized (state) {
            return outbox.rows.size()
                    + state.copies().mapToInt(table -> table.rows.size()).sum();
        }
    }

    /** The tables whose subscription is neither held nor among those given. */
    private Stream<MemoryTable> openTables(Set<String> ignoring) {
        Registry registry = state.registry();
        Predicate<SubscriptionState> closed = found -> found.isHeld() || ignoring.contains(found.name());
        return queues().stream()
                .filter(queue -> queue.equals(Registry.OUTBOX)
                        ? registry.sole().filter(closed).isEmpty()
                        : registry.find(registry.subscriptionOf(queue))
                                .filter(closed.negate())
                                .isPresent())
                .map(state::table);
    }
}
