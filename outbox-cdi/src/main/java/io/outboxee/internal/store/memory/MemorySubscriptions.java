package io.outboxee.internal.store.memory;

import io.outboxee.internal.model.Backfill;
import io.outboxee.internal.model.Backlog;
import io.outboxee.internal.model.Backlogs;
import io.outboxee.internal.model.Change;
import io.outboxee.internal.model.Claim;
import io.outboxee.internal.model.ClaimRequest;
import io.outboxee.internal.model.Copy;
import io.outboxee.internal.model.DeliveryNote;
import io.outboxee.internal.model.Parking;
import io.outboxee.internal.model.Registration;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.RoutedRow;
import io.outboxee.internal.model.RowState;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.model.StoredRow;
import io.outboxee.internal.model.SubscriptionState;
import io.outboxee.internal.model.Survey;
import io.outboxee.internal.store.Copies;
import io.outboxee.internal.store.Routing;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.store.WorkQueue;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Subscriptions on the heap. One lock guards them, their copies and the outbox. */
public final class MemorySubscriptions implements SubscriptionStore, Copies {
    private final Object lock;
    private final MemoryQueue outbox;
    private final Supplier<MemoryQueue> newQueue;
    private final Map<String, MemoryQueue> queues = new TreeMap<>();
    private Registry registry = Registry.EMPTY;

    private long lastCopyId;
    private long lowestCopyId;

    MemorySubscriptions(Object lock, MemoryQueue outbox, Supplier<MemoryQueue> newQueue) {
        this.lock = lock;
        this.outbox = outbox;
        this.newQueue = newQueue;
    }

    @Override
    public WorkQueue outbox(Routing routing) {
        return new MemoryQueue(outbox) {
            @Override
            public Claim claim(ClaimRequest request) throws SQLException {
                return claimOrRoute(request, routing);
            }
        };
    }

    private Claim claimOrRoute(ClaimRequest request, Routing routing) throws SQLException {
        List<RoutedRow> routes;
        Claim rest;
        synchronized (lock) {
            Routing.Mode mode = routing.mode(registry, this);
            if (mode != Routing.Mode.ROUTED) {
                return mode == Routing.Mode.DIRECT ? outbox.claim(request) : Claim.EMPTY;
            }
            Claim claim = outbox.claim(request.inStrictOrder());
            routes = route(
                    routing,
                    claim.rows().stream()
                            .map(row -> new RowState(row, Status.PENDING, null, null, null, null))
                            .toList(),
                    request.now());
            Set<Long> routed = routes.stream().map(route -> route.row().id()).collect(Collectors.toSet());
            rest = new Claim(
                    claim.rows().stream()
                            .filter(row -> !routed.contains(row.id()))
                            .toList(),
                    claim.parked(),
                    outbox.isDue(request.now()),
                    claim.frontier());
        }
        routing.routed(routes);
        return rest;
    }

    private List<RoutedRow> route(Routing routing, List<RowState> rows, Instant now) throws SQLException {
        List<RoutedRow> routes = routing.route(registry, this, rows);
        for (RoutedRow route : routes) {
            MemoryRow row =
                    Objects.requireNonNull(outbox.table.rows.get(route.row().id()));
            route.copies().forEach(copy -> add(row, copy, ++lastCopyId, now));
            outbox.settle(row, Change.PUBLISH);
            outbox.releaseKeys(Stream.ofNullable(row.event.key()).toList(), true);
        }
        return routes;
    }

    private void add(MemoryRow source, Copy copy, long id, Instant now) {
        StoredRow event = source.event;
        MemoryRow row = new MemoryRow(
                new StoredRow(
                        id,
                        event.eventType(),
                        event.destination(),
                        event.eventId(),
                        event.key(),
                        event.payload(),
                        event.headers(),
                        copy.keepsAttempts() ? source.attempts : 0,
                        copy.note().toJson(),
                        event.storedAt(),
                        false,
                        event.id()),
                copy.dueAt());
        row.status = copy.status();
        row.createdAt = id < 0 || (event.key() == null && source.attempts == 0) ? now : null;
        row.error = copy.keepsAttempts() ? source.error : null;
        copiesOf(copy.subscription()).table.add(row);
    }

    @Override
    public MemoryQueue queue(String subscription) {
        return new MemoryQueue(copiesOf(subscription)) {
            @Override
            public Claim claim(ClaimRequest request) throws SQLException {
                synchronized (lock) {
                    return registry.isOpen(subscription) ? super.claim(request).with(registry) : Claim.EMPTY;
                }
            }
        };
    }

    private MemoryQueue copiesOf(String subscription) {
        synchronized (lock) {
            return queues.computeIfAbsent(subscription, unused -> newQueue.get());
        }
    }

    /** The outbox, unless it waits for a paused subscription, and the copies of each subscription that is not held. */
    Stream<MemoryQueue> openQueues() {
        boolean outboxPaused =
                !any() && registry.sole().filter(SubscriptionState::paused).isPresent();
        return Stream.concat(
                outboxPaused ? Stream.empty() : Stream.of(outbox),
                registry.subscriptions().stream()
                        .filter(state -> !state.isHeld())
                        .map(state -> copiesOf(state.name())));
    }

    int size() {
        return queues.values().stream()
                .mapToInt(queue -> queue.table.rows.size())
                .sum();
    }

    @Override
    public Survey survey() {
        synchronized (lock) {
            return new Survey(
                    registry,
                    registry.names().stream()
                            .filter(name -> copiesOf(name).table.has(Status.PENDING))
                            .collect(Collectors.toSet()),
                    any(),
                    outbox.table.has(Status.PENDING),
                    outbox.table.has(Status.FAILED));
        }
    }

    @Override
    public Copies copies() {
        return this;
    }

    @Override
    public Backlogs backlogs(int limit, Instant now) {
        synchronized (lock) {
            Map<String, Backlog> copies = new TreeMap<>();
            queues.forEach((name, queue) -> {
                if (!queue.table.rows.isEmpty()) {
                    copies.put(name, queue.table.backlog(limit, now));
                }
            });
            return new Backlogs(outbox.table.backlog(limit, now), copies);
        }
    }

    @Override
    public boolean any() {
        synchronized (lock) {
            return size() > 0;
        }
    }

    @Override
    public boolean areOwed(String subscription, String subscriber, @Nullable String key) {
        synchronized (lock) {
            MemoryTable table = copiesOf(subscription).table;
            return (key == null ? table.rows.values().stream() : table.ofKey(key, true))
                    .map(row -> DeliveryNote.parse(row.note).routedTo())
                    .anyMatch(ids -> ids.contains(subscriber) || ids.contains(Registration.ANY));
        }
    }

    @Override
    public boolean save(Registry before, Registry after) {
        synchronized (lock) {
            if (!before.equals(registry)) {
                return false;
            }
            registry = after;
            return true;
        }
    }

    @Override
    public boolean setPaused(String subscription, boolean paused) {
        synchronized (lock) {
            Optional<SubscriptionState> state = registry.find(subscription);
            state.ifPresent(found -> registry = registry.with(found.withHolds(paused, found.backfill())));
            return state.isPresent();
        }
    }

    @Override
    public int routeStuckRows(Routing routing, boolean retrying, Instant now) throws SQLException {
        List<RoutedRow> routes;
        synchronized (lock) {
            if (routing.mode(registry, this) != Routing.Mode.ROUTED) {
                return 0;
            }
            routes = route(
                    routing,
                    outbox.table.rows.values().stream()
                            .filter(row -> isStuck(row, retrying))
                            .map(MemoryRow::state)
                            .toList(),
                    now);
        }
        routing.routed(routes);
        return routes.size();
    }

    private boolean isStuck(MemoryRow row, boolean retrying) {
        String key = row.event.key();
        boolean waits = row.claimedBy == null
                && row.claimedUntil != null
                && (row.claimedUntil.equals(Parking.FOR_BROKER) || (retrying && key != null));
        return (row.status == Status.FAILED || waits)
                && (key == null
                        || outbox.table
                                .ofKey(key, true)
                                .findFirst()
                                .filter(row::equals)
                                .isPresent());
    }

    @Override
    public boolean beginBackfill(String subscription, Instant since, Instant now) {
        synchronized (lock) {
            Optional<SubscriptionState> state = registry.find(subscription).filter(found -> found.backfill() == null);
            state.ifPresent(found -> {
                Backfill backfill = Backfill.begin(
                        since, outbox.table.rows.isEmpty() ? 0 : outbox.table.rows.lastKey(), lowestCopyId, now);
                lowestCopyId = backfill.idOffset();
                registry = registry.with(found.withHolds(found.paused(), backfill));
            });
            return state.isPresent();
        }
    }

    @Override
    public OptionalInt continueBackfill(String subscription, Instant now) {
        synchronized (lock) {
            SubscriptionState state = registry.find(subscription).orElse(null);
            Backfill backfill = state == null ? null : state.backfill();
            if (state == null || backfill == null) {
                return OptionalInt.empty();
            }
            Map<String, MemoryRow> waiting = new HashMap<>();
            copiesOf(subscription).table.rows.values().stream()
                    .filter(row -> row.claimedBy == null)
                    .forEach(row -> waiting.put(row.event.eventId(), row));
            int made = 0;
            for (MemoryRow row :
                    outbox.table.rows.headMap(backfill.lastId(), true).values()) {
                Optional<Copy> copy = outbox.keepsFailedRows() && backfill.covers(row.state())
                        ? state.copyOf(row.event)
                        : Optional.empty();
                MemoryRow live = waiting.get(row.event.eventId());
                if (copy.isPresent() && live != null) {
                    live.note = copy.get().note().toJson();
                } else if (copy.isPresent()) {
                    add(row, copy.get(), row.id() + backfill.idOffset(), now);
                    made++;
                }
            }
            registry = registry.with(state.withHolds(state.paused(), null));
            return OptionalInt.of(made);
        }
    }

    @Override
    public int deleteCopies(String subscription) {
        synchronized (lock) {
            MemoryTable table = copiesOf(subscription).table;
            List<MemoryRow> rows = List.copyOf(table.rows.values());
            rows.forEach(table::remove);
            return rows.size();
        }
    }
}
