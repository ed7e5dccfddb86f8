package io.outboxee.internal.store.memory;

import io.outboxee.internal.model.Backlog;
import io.outboxee.internal.model.Change;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.model.StoredRow;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows, with the indexes that keep a claim's cost apart from the size of the backlog. It takes no lock itself. */
final class MemoryTable {
    private static final Comparator<MemoryRow> BY_ID = Comparator.comparingLong(MemoryRow::id);

    final NavigableMap<Long, MemoryRow> rows = new TreeMap<>();
    /** Pending with no due time. */
    final NavigableSet<MemoryRow> fresh = new TreeSet<>(BY_ID);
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

    final boolean leasesExpire;
    private int failed;

    MemoryTable(boolean leasesExpire) {
        this.leasesExpire = leasesExpire;
    }

    void add(MemoryRow row) {
        rows.put(row.id(), row);
        failed += row.status == Status.FAILED ? 1 : 0;
        if (row.event.key() != null && row.status != Status.PUBLISHED) {
            unfinished
                    .computeIfAbsent(row.event.key(), key -> new TreeSet<>(BY_ID))
                    .add(row);
        }
        if (row.isDelayed()) {
            delayed.computeIfAbsent(row.event.eventId(), id -> new TreeSet<>(BY_ID))
                    .add(row);
        }
        if (row.claimedBy != null) {
            claimed.add(row);
        }
        if (row.status == Status.PENDING && (leasesExpire || row.claimedBy == null)) {
            (row.claimedUntil == null ? fresh : timed).add(row);
        }
    }

    void remove(MemoryRow row) {
        rows.remove(row.id());
        failed -= row.status == Status.FAILED ? 1 : 0;
        claimed.remove(row);
        delayed.computeIfPresent(row.event.eventId(), (id, ofId) -> ofId.remove(row) && ofId.isEmpty() ? null : ofId);
        (row.claimedUntil == null ? fresh : timed).remove(row);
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

    /** The rows of a key that hold up later ones, in order. */
    Stream<MemoryRow> ofKey(String key, boolean withFailed) {
        return unfinished.getOrDefault(key, Collections.emptyNavigableSet()).stream()
                .filter(row -> withFailed || row.status == Status.PENDING);
    }

    Stream<MemoryRow> due(Instant now) {
        return timed.stream()
                .takeWhile(row -> Objects.requireNonNull(row.claimedUntil).isBefore(now));
    }

    /** Those with this very due time, after an id. */
    Stream<MemoryRow> parkedAt(Instant time, long afterId) {
        MemoryRow from = new MemoryRow(
                new StoredRow(afterId, "", "", null, null, null, "", 0, null, time, false, afterId), time);
        return timed.tailSet(from, false).stream().takeWhile(row -> time.equals(row.claimedUntil));
    }

    boolean has(Status status) {
        return status == Status.PENDING ? !fresh.isEmpty() || !timed.isEmpty() || !claimed.isEmpty() : failed > 0;
    }

    boolean isLeased(MemoryRow row, Instant now) {
        return leasesExpire ? row.isLeasedAt(now) : row.claimedBy != null;
    }

    Backlog backlog(int limit, Instant now) {
        List<Instant> pending = rows.values().stream()
                .filter(row -> row.status == Status.PENDING)
                .limit(limit)
                .map(MemoryRow::waitingSince)
                .toList();
        Instant oldest = pending.stream().min(Comparator.naturalOrder()).orElse(now);
        return new Backlog(
                pending.size(),
                Math.min(limit, failed),
                Math.max(0, Duration.between(oldest, now).toSeconds()));
    }
}
