package io.outboxee.internal.store.memory;

import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Status;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows, with the indexes that keep a claim's cost apart from the size of the backlog. It takes no lock itself. */
final class MemoryTable {
    private static final Comparator<MemoryRow> BY_ID = Comparator.comparingLong(MemoryRow::id);

    final NavigableMap<Long, MemoryRow> rows = new TreeMap<>();
    /** Pending with no due time. */
    final NavigableMap<Long, MemoryRow> fresh = new TreeMap<>();
    /** Pending with a due time or a lease, the earliest first. */
    final NavigableSet<MemoryRow> timed =
            new TreeSet<>(Comparator.comparing((MemoryRow row) -> Objects.requireNonNull(row.claimedUntil))
                    .thenComparing(BY_ID));
    /** With a claim's token, whether or not its lease has run out. */
    final Set<MemoryRow> claimed = new LinkedHashSet<>();
    /** The pending and failed rows of each key. */
    final Map<String, NavigableSet<MemoryRow>> unfinished = new HashMap<>();

    /** By event id, the rows that their writer delayed and no claim has met. */
    final Map<String, Set<MemoryRow>> delayed = new HashMap<>();

    final Set<MemoryRow> failed = new TreeSet<>(BY_ID);

    /** Whether it behaves like an SQL table. If not, settled rows are dropped and leases never expire. */
    final boolean isLikeATable;

    private final boolean isOutbox;
    private final Consumer<MemoryRow> dropped;
    private long payloadCharacters;

    /** The last argument is given each settled row that a table would have kept. */
    MemoryTable(boolean isLikeATable, boolean isOutbox, Consumer<MemoryRow> dropped) {
        this.dropped = dropped;
        this.isLikeATable = isLikeATable;
        this.isOutbox = isOutbox;
    }

    void add(MemoryRow row) {
        if (row.status == Status.PUBLISHED && !isOutbox) {
            return;
        }
        if (row.status != Status.PENDING && !isLikeATable) {
            dropped.accept(row);
            return;
        }
        rows.put(row.id(), row);
        payloadCharacters += charactersOf(row);
        if (row.status == Status.FAILED) {
            failed.add(row);
        }
        if (row.event.key() != null && row.status != Status.PUBLISHED) {
            unfinished
                    .computeIfAbsent(
                            row.event.key(),
                            key -> new TreeSet<>(Comparator.comparingLong((MemoryRow each) -> each.event.outboxId())
                                    .thenComparing(BY_ID)))
                    .add(row);
        }
        if (row.isDelayed()) {
            delayed.computeIfAbsent(row.event.eventId(), id -> new TreeSet<>(BY_ID))
                    .add(row);
        }
        if (row.claimedBy != null) {
            claimed.add(row);
        }
        if (row.status == Status.PENDING && row.claimedUntil == null) {
            fresh.put(row.id(), row);
        } else if (row.status == Status.PENDING && (isLikeATable || row.claimedBy == null)) {
            timed.add(row);
        }
    }

    long payloadCharacters() {
        return payloadCharacters;
    }

    private static int charactersOf(@Nullable MemoryRow row) {
        return row == null
                ? 0
                : Objects.requireNonNullElse(row.event.payload(), "").length();
    }

    void remove(MemoryRow row) {
        payloadCharacters -= charactersOf(rows.remove(row.id()));
        failed.remove(row);
        claimed.remove(row);
        delayed.computeIfPresent(row.event.eventId(), (id, ofId) -> ofId.remove(row) && ofId.isEmpty() ? null : ofId);
        if (row.claimedUntil == null) {
            fresh.remove(row.id());
        } else {
            timed.remove(row);
        }
        NavigableSet<MemoryRow> ofKey = unfinished.get(row.event.key());
        if (ofKey != null && ofKey.remove(row) && ofKey.isEmpty()) {
            unfinished.remove(row.event.key());
        }
    }

    /** Sets a row's columns, and keeps the indexes right. */
    void update(MemoryRow row, @Nullable String token, Change change) {
        remove(row);
        row.claimedBy = token;
        row.apply(change);
        add(row);
    }

    /** A key's pending and failed rows, in their turn. */
    Stream<MemoryRow> ofKey(String key) {
        return unfinished.getOrDefault(key, Collections.emptyNavigableSet()).stream();
    }

    Stream<MemoryRow> due(Instant now) {
        return timed.stream()
                .takeWhile(row -> Objects.requireNonNull(row.claimedUntil).isBefore(now));
    }

    /** Whether a key's first row is parked, and so is about to be released. */
    boolean hasParkedHead() {
        return unfinished.values().stream().anyMatch(rows -> rows.first().isParked());
    }

    boolean hasPendingRows() {
        return !fresh.isEmpty() || !timed.isEmpty() || !claimed.isEmpty();
    }

    boolean isClaimable(MemoryRow row, Instant now) {
        return row.status == Status.PENDING
                && !isLeased(row, now)
                && (row.claimedUntil == null || row.claimedUntil.isBefore(now));
    }

    boolean isLeased(MemoryRow row, Instant now) {
        return row.claimedBy != null
                && (!isLikeATable || (row.claimedUntil != null && !row.claimedUntil.isBefore(now)));
    }
}
