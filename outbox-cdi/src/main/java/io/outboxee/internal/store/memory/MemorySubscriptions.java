package io.outboxee.internal.store.memory;

import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.Backlog;
import io.outboxee.internal.store.Backlogs;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import io.outboxee.internal.subscription.registry.Survey;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The subscriptions and the rows of a {@link MemoryStore}. This object's lock guards them all. */
final class MemorySubscriptions implements SubscriptionStore {
    private final boolean isLikeATable;
    private final Map<String, MemoryTable> tables = new TreeMap<>();
    private Registry registry = Registry.EMPTY;
    private long lastOutboxId;
    private long lastCopyId;

    MemorySubscriptions(boolean isLikeATable) {
        this.isLikeATable = isLikeATable;
    }

    synchronized MemoryTable table(String queue) {
        return tables.computeIfAbsent(queue, name -> new MemoryTable(isLikeATable, name.equals(Registry.OUTBOX)));
    }

    synchronized Set<String> queues() {
        return new TreeSet<>(tables.keySet());
    }

    synchronized Stream<MemoryTable> copies() {
        return tables.entrySet().stream()
                .filter(each -> !each.getKey().equals(Registry.OUTBOX))
                .map(Map.Entry::getValue);
    }

    synchronized long nextOutboxId() {
        return ++lastOutboxId;
    }

    synchronized long nextCopyId() {
        return ++lastCopyId;
    }

    @Override
    public synchronized Registry registry() {
        return registry;
    }

    @Override
    public Set<String> queuesWithCopies() {
        return backlogs(1, Instant.EPOCH).copies().keySet();
    }

    /** False if there is no such subscription. */
    synchronized boolean change(String subscription, UnaryOperator<SubscriptionState> change) {
        Optional<SubscriptionState> state = registry.find(subscription);
        state.ifPresent(found -> registry = registry.with(change.apply(found)));
        return state.isPresent();
    }

    @Override
    public synchronized Survey survey() {
        return new Survey(
                registry,
                queues().stream().filter(queue -> table(queue).hasPendingRows()).collect(Collectors.toSet()));
    }

    @Override
    public synchronized long lastOutboxId() {
        return lastOutboxId;
    }

    @Override
    public synchronized boolean hasRowsUpTo(String queue, long outboxId) {
        return table(queue).rows.values().stream()
                .anyMatch(row -> row.event.outboxId() <= outboxId
                        && (row.status == Status.PENDING || !queue.equals(Registry.OUTBOX)));
    }

    @Override
    public synchronized Backlogs backlogs(int limit, Instant now) {
        // Counting the heap is quick, so it takes no notice of the limit.
        Backlogs all = new Backlogs(new HashMap<>(), new HashMap<>(), new HashMap<>());
        tables.forEach((queue, table) -> {
            for (MemoryRow row : table.rows.values()) {
                boolean failed = row.status == Status.FAILED;
                Backlog one = failed
                        ? new Backlog(0, 1, 0)
                        : new Backlog(
                                1,
                                0,
                                Math.max(
                                        0,
                                        Duration.between(row.waitingSince(), now)
                                                .toSeconds()));
                if (!queue.equals(Registry.OUTBOX)) {
                    all.copies().merge(queue, one, Backlog::plus);
                } else if (row.status != Status.PUBLISHED) {
                    (failed ? all.failedByType() : all.pendingByType())
                            .merge(row.event.eventType(), one, Backlog::plus);
                }
            }
        });
        return all;
    }

    @Override
    public synchronized boolean save(Registry before, Registry after) {
        if (!before.equals(registry)) {
            return false;
        }
        registry = after;
        return true;
    }

    @Override
    public boolean setPaused(String subscription, boolean paused) {
        return change(subscription, state -> state.withHolds(paused, state.backfill()));
    }

    @Override
    public synchronized int deleteCopies(String queue) {
        MemoryTable table = table(queue);
        List<MemoryRow> rows = List.copyOf(table.rows.values());
        rows.forEach(table::remove);
        return rows.size();
    }
}
