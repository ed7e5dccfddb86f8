package io.outboxee.internal.store.memory;

import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.Parking;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.store.ClaimRange;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.NotedCopy;
import io.outboxee.internal.store.RowOperations;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.Settlement;
import io.outboxee.internal.store.Window;
import io.outboxee.internal.store.Work;
import io.outboxee.internal.subscription.registry.Backfill;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@link RowOperations} on the heap. As on SQLite, each operation commits by itself unless it is part of
 * {@link #atomically}, and no row is ever locked.
 */
record MemoryRows(MemorySubscriptions store, String queue) implements RowTable, RowOperations {

    @Override
    public <T> T inTransaction(RowWork<T> work) throws SQLException {
        return work.run(this);
    }

    @Override
    public boolean refusedText(SQLException failure) {
        return false;
    }

    @Override
    public RowOperations of(String other) {
        return new MemoryRows(store, other);
    }

    @Override
    public <T> T atomically(Work<T> work) throws SQLException {
        synchronized (store) {
            return work.run();
        }
    }

    private <T> T with(Function<MemoryTable, T> work) {
        synchronized (store) {
            return work.apply(store.table(queue));
        }
    }

    /** Changes those of the rows that meet a condition, and returns them. */
    private List<MemoryRow> change(
            List<Long> ids, Predicate<MemoryRow> condition, @Nullable String token, Change change) {
        return with(table -> {
            List<MemoryRow> rows = ids.stream()
                    .map(table.rows::get)
                    .filter(row -> row != null && condition.test(row))
                    .toList();
            rows.forEach(row -> table.update(row, token, change));
            return rows;
        });
    }

    @Override
    public Registry registry() {
        return store.registry();
    }

    @Override
    public Window pick(ClaimRequest request) {
        ClaimRange range = request.range();
        return with(table -> new Window(
                table.due(request.now())
                        .filter(row -> range.withDue())
                        .limit(request.window())
                        .map(MemoryRow::unfinished)
                        .toList(),
                table.fresh.tailMap(range.after(), false).values().stream()
                        .limit(request.window())
                        .map(MemoryRow::unfinished)
                        .toList()));
    }

    @Override
    public Map<String, List<UnfinishedRow>> firstRows(Map<String, Integer> sizes, boolean withFailed) {
        return with(table -> {
            Map<String, List<UnfinishedRow>> first = new HashMap<>();
            sizes.forEach((key, size) -> first.put(
                    key,
                    table.ofKey(key)
                            .filter(row -> withFailed || row.status == Status.PENDING)
                            .limit(size)
                            .map(MemoryRow::unfinished)
                            .toList()));
            first.values().removeIf(List::isEmpty);
            return first;
        });
    }

    @Override
    public List<Long> lockIfFree(List<Long> ids) {
        return ids;
    }

    @Override
    public List<StoredRow> lease(List<Long> ids, ClaimRequest request, LongPredicate takenOver) {
        return with(table -> change(
                        ids,
                        row -> table.isClaimable(row, request.now()) || row.isParked(),
                        request.token(),
                        Change.waitUntil(request.until()))
                .stream()
                .map(row -> row.stored(takenOver.test(row.id())))
                .toList());
    }

    @Override
    public List<Map.Entry<String, String>> otherLeasesOn(Set<String> keys, ClaimRequest own) {
        return with(table -> table.claimed.stream()
                .filter(row -> keys.contains(row.event.key())
                        && table.isLeased(row, own.now())
                        && !own.token().equals(row.claimedBy))
                .map(row -> Map.entry(Objects.requireNonNull(row.event.key()), Objects.requireNonNull(row.claimedBy)))
                .toList());
    }

    @Override
    public List<UnfinishedRow> leasedBy(String token, Instant until) {
        return with(table -> table.claimed.stream()
                .filter(row -> token.equals(row.claimedBy) && until.equals(row.claimedUntil))
                .map(MemoryRow::unfinished)
                .toList());
    }

    @Override
    public Set<Long> renew(String token, List<Long> ids, Change progress) {
        return change(ids, row -> token.equals(row.claimedBy), token, progress).stream()
                .map(MemoryRow::id)
                .collect(Collectors.toSet());
    }

    @Override
    public Set<Long> lockHeld(String token, List<Long> ids) {
        return with(table -> ids.stream()
                .map(table.rows::get)
                .filter(row -> row != null && token.equals(row.claimedBy))
                .map(MemoryRow::id)
                .collect(Collectors.toSet()));
    }

    @Override
    public int endLeases(List<Settlement> settlements, Instant now) {
        return with(table -> settlements.stream()
                .mapToInt(each -> change(
                                List.of(each.id()), row -> each.token().equals(row.claimedBy), null, each.change())
                        .size())
                .sum());
    }

    @Override
    public void copy(List<Copy> copies, Instant now) {
        synchronized (store) {
            for (Copy copy : copies) {
                MemoryRow source =
                        Objects.requireNonNull(store.table(queue).rows.get(copy.sourceId()));
                store.table(copy.queue()).add(source.copy(store.nextCopyId(), copy, now));
            }
        }
    }

    @Override
    public Set<String> withCopies(List<String> queues) {
        return with(unused -> queues.stream()
                .filter(name -> !store.table(name).rows.isEmpty())
                .collect(Collectors.toSet()));
    }

    @Override
    public boolean hasAnyCopy() {
        return with(unused -> store.copies().anyMatch(table -> !table.rows.isEmpty()));
    }

    @Override
    public void park(List<Long> ids, Instant now) {
        with(table -> change(ids, row -> table.isClaimable(row, now), null, Change.waitUntil(Parking.BEHIND_KEY)));
    }

    @Override
    public int unpark(List<Long> ids) {
        return change(ids, MemoryRow::isParked, null, Change.HAND_BACK).size();
    }

    @Override
    public boolean hasParkedRows() {
        return with(table -> !table.timed.isEmpty() && table.timed.last().isParked());
    }

    @Override
    public List<String> parkedKeys() {
        return with(table -> table.timed.descendingSet().stream()
                .takeWhile(MemoryRow::isParked)
                .map(row -> Objects.requireNonNull(row.event.key()))
                .distinct()
                .toList());
    }

    @Override
    public List<RowState> waiting(Instant from, Instant to, String inNote, int limit) {
        return with(table -> table.timed.stream()
                .takeWhile(row -> !Objects.requireNonNull(row.claimedUntil).isAfter(to))
                .filter(row -> row.claimedBy == null
                        && !Objects.requireNonNull(row.claimedUntil).isBefore(from))
                .filter(row -> row.hasKeyOrOwes()
                        && Objects.requireNonNullElse(row.note, "").contains(inNote)
                        && DeliveryNote.parse(row.note).missingSince() == null)
                .limit(limit)
                .map(MemoryRow::state)
                .toList());
    }

    @Override
    public List<RowState> failedAtSubscribers(String inNote, int limit) {
        return with(table -> table.failed.stream()
                .filter(row -> row.hasKeyOrOwes()
                        && Objects.requireNonNullElse(row.note, "").contains(inNote)
                        && !DeliveryNote.parse(row.note).listened())
                .limit(limit)
                .map(MemoryRow::state)
                .toList());
    }

    @Override
    public boolean makeDue(RowState read, DeliveryNote note, Instant now) {
        return !change(
                        List.of(read.id()),
                        row -> row.state().equals(read),
                        null,
                        Change.waitUntil(now.minusMillis(1)).withNote(note))
                .isEmpty();
    }

    @Override
    public List<RowState> read(List<Long> ids) {
        return with(table -> ids.stream()
                .map(table.rows::get)
                .filter(Objects::nonNull)
                .map(MemoryRow::state)
                .toList());
    }

    @Override
    public List<RowState> rowsOfEvents(Set<String> eventIds, boolean withPublished) {
        return store.rowsOfEvents(eventIds).stream()
                .filter(row -> withPublished || row.status() != Status.PUBLISHED)
                .toList();
    }

    @Override
    public List<UnfinishedRow> firstDue(Instant time, int limit) {
        return with(table -> table.due(time.plusNanos(1))
                .limit(limit)
                .map(MemoryRow::unfinished)
                .toList());
    }

    @Override
    public void requeue(List<StoredRow> delayed, Instant now) {
        synchronized (store) {
            MemoryTable outbox = store.table(Registry.OUTBOX);
            for (StoredRow each : delayed) {
                MemoryRow old = outbox.rows.get(each.id());
                if (old != null && old.status == Status.PENDING && old.claimedBy == null) {
                    outbox.remove(old);
                    outbox.add(old.withItsKey(store.nextOutboxId(), now));
                }
            }
        }
    }

    @Override
    public Map<Long, String> payloads(List<Long> ids, int largest) {
        return with(table -> ids.stream()
                .filter(id -> table.rows.containsKey(id))
                .map(id -> Map.entry(
                        id, Objects.requireNonNull(table.rows.get(id)).event.payload()))
                .filter(payload -> payload.getValue().length() <= largest)
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    @Override
    public OptionalLong firstUnattended(Instant now, Instant leaseEnd) {
        return with(table -> table.claimed.stream().anyMatch(row -> table.isLeased(row, now))
                ? OptionalLong.empty()
                : Stream.concat(table.due(now), table.fresh.values().stream())
                        .mapToLong(MemoryRow::id)
                        .findFirst());
    }

    @Override
    public OptionalLong adoptedUpTo(long id) {
        return OptionalLong.of(Long.MAX_VALUE);
    }

    @Override
    public void adopt(long id) {
        // LaraFly writes nothing here.
    }

    @Override
    public void adopt(List<StoredRow> rows) {
        // LaraFly writes nothing here.
    }

    @Override
    public long lastId() {
        return with(table -> table.rows.isEmpty() ? 0 : table.rows.lastKey());
    }

    @Override
    public List<RowState> between(long afterId, long lastId, int limit) {
        return with(table -> table.rows.subMap(afterId, false, lastId, true).values().stream()
                .filter(row -> table.isLikeATable)
                .limit(limit)
                .map(MemoryRow::state)
                .toList());
    }

    @Override
    public List<RowState> copiesBetween(List<String> queues, long afterId, long lastId, int limit) {
        return with(unused -> queues.stream()
                .flatMap(name -> store.table(name).rows.values().stream()
                        .filter(row -> row.event.outboxId() > afterId && row.event.outboxId() <= lastId)
                        .map(row -> row.state().in(name)))
                .sorted(Comparator.comparingLong(RowState::id))
                .limit(limit)
                .toList());
    }

    @Override
    public List<NotedCopy> copiesOfKey(String key, long lastOutboxId) {
        return with(table -> table.ofKey(key)
                .filter(row -> row.event.outboxId() <= lastOutboxId)
                .map(row -> new NotedCopy(
                        row.id(),
                        row.event.outboxId(),
                        row.status == Status.PENDING && row.stored(false).attempts() == 0 && row.claimedBy == null,
                        DeliveryNote.parse(row.note)))
                .toList());
    }

    @Override
    public boolean replaceNote(StoredRow read, DeliveryNote note) {
        return with(table -> {
            Optional<MemoryRow> unchanged = Optional.ofNullable(table.rows.get(read.id()))
                    .filter(row -> row.status != Status.PUBLISHED
                            && !row.isHeld()
                            && Objects.equals(row.note, read.delivery()));
            unchanged.ifPresent(row -> row.note = note.toJson());
            return unchanged.isPresent();
        });
    }

    @Override
    public int delete(List<Long> ids) {
        return change(ids, row -> !row.isHeld(), null, Change.PUBLISH).size();
    }

    @Override
    public Set<String> endExpiredLeases(Instant now) {
        return with(table -> {
            table.claimed.stream()
                    .filter(row -> !table.isLeased(row, now))
                    .forEach(row -> row.claimedBy = Copy.OF_A_DEAD_NODE);
            return table.claimed.stream()
                    .filter(MemoryRow::isHeld)
                    .map(row -> Objects.requireNonNull(row.claimedBy))
                    .collect(Collectors.toSet());
        });
    }

    @Override
    public void lockSubscription(String name) {
        // It is only called as part of atomically, which locks all.
    }

    @Override
    public void setBackfill(String subscription, @Nullable Backfill backfill) {
        store.change(subscription, state -> state.withBackfill(backfill));
    }
}
