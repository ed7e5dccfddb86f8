package io.outboxee.internal.store.memory;

import io.outboxee.internal.model.Change;
import io.outboxee.internal.model.DeliveryNote;
import io.outboxee.internal.model.NewRow;
import io.outboxee.internal.model.Parking;
import io.outboxee.internal.model.RowJson;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.model.StoredRow;
import io.outboxee.internal.store.Store;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** A store on the heap. Rows get their ids, and can be claimed, once their transaction has committed. */
public final class MemoryStore implements Store {
    private final Object lock = new Object();
    private final Clock clock;
    private final MemoryQueue queue;
    private final MemorySubscriptions subscriptions;
    private final MemoryCancellations cancellations;
    private long lastId;

    private MemoryStore(Clock clock, boolean likeATable) {
        this.clock = clock;
        queue = new MemoryQueue(lock, likeATable ? EnumSet.allOf(Status.class) : Set.of(), likeATable);
        cancellations = new MemoryCancellations(lock, queue.table);
        subscriptions = new MemorySubscriptions(
                lock, queue, () -> new MemoryQueue(lock, likeATable ? Set.of(Status.FAILED) : Set.of(), likeATable));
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
    public MemoryQueue queue() {
        return queue;
    }

    @Override
    public MemorySubscriptions subscriptions() {
        return subscriptions;
    }

    public MemoryCancellations cancellations() {
        return cancellations;
    }

    public void append(List<NewRow> rows) {
        Instant now = Instant.ofEpochMilli(clock.millis());
        synchronized (lock) {
            for (NewRow row : rows) {
                StoredRow stored = new StoredRow(
                        ++lastId,
                        row.eventType(),
                        row.destination(),
                        row.eventId(),
                        row.partitionKey(),
                        row.payload(),
                        RowJson.ofHeaders(row.headers()),
                        0,
                        row.listenedFor() ? DeliveryNote.LISTENED_JSON : null,
                        now,
                        false,
                        lastId);
                queue.table.add(new MemoryRow(
                        stored, row.notBefore() != null && row.notBefore().isAfter(now) ? row.notBefore() : null));
            }
        }
    }

    /** Whether any row is due or in a node's hands. */
    public boolean isBusy() {
        synchronized (lock) {
            return subscriptions
                    .openQueues()
                    .anyMatch(open -> open.isDue(clock.instant())
                            || !open.table.claimed.isEmpty()
                            || open.releaseAllKeys(true) > 0);
        }
    }

    /** When the next row that waits for a time comes due. */
    public Optional<Instant> nextDue() {
        synchronized (lock) {
            Instant now = clock.instant();
            return subscriptions
                    .openQueues()
                    .flatMap(open -> open.table.timed.stream()
                            .map(row -> Objects.requireNonNull(row.claimedUntil))
                            .filter(now::isBefore)
                            .limit(1))
                    .filter(Parking.EARLIEST::isAfter)
                    .min(Comparator.naturalOrder());
        }
    }

    /** For a clock that stands still: a row is claimed only after its time, so this moves that of the present back. */
    public void includePresent() {
        synchronized (lock) {
            Instant now = clock.instant();
            subscriptions
                    .openQueues()
                    .forEach(open -> open.table.timed.stream()
                            .takeWhile(row ->
                                    !Objects.requireNonNull(row.claimedUntil).isAfter(now))
                            .filter(row -> row.claimedBy == null && now.equals(row.claimedUntil))
                            .toList()
                            .forEach(row -> open.table.update(row, null, Change.waitUntil(now.minusMillis(1)))));
        }
    }

    /** Of so many latest rows, makes the published ones new again, as if their acknowledgements had been lost. */
    public void repeatLatest(int count) {
        synchronized (lock) {
            for (MemoryRow row : queue.table.rows.descendingMap().values().stream()
                    .limit(count)
                    .toList()) {
                if (row.status == Status.PUBLISHED) {
                    queue.table.remove(row);
                    queue.table.add(new MemoryRow(row.event, null));
                }
            }
        }
    }

    public int size() {
        synchronized (lock) {
            return queue.table.rows.size() + subscriptions.size();
        }
    }
}
