package io.outboxee.internal.store.memory;

import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Cancels as an SQL delete does: claims skip the row, a rollback restores it, and a concurrent cancellation waits. */
public final class MemoryCancellations {

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

    private final Object lock;
    private final MemoryTable table;
    private final Map<String, Open> open = new HashMap<>();

    MemoryCancellations(Object lock, MemoryTable table) {
        this.lock = lock;
        this.table = table;
    }

    /** Takes out the delayed rows with this id that are not yet due. If there were any, {@link #end} must follow. */
    public boolean begin(String eventId, Instant now, Object transaction) throws SQLException {
        synchronized (lock) {
            awaitRival(eventId, transaction);
            List<MemoryRow> rows = table.delayed.getOrDefault(eventId, Set.of()).stream()
                    .filter(row -> !row.waitingSince().isBefore(now))
                    .toList();
            if (!rows.isEmpty()) {
                rows.forEach(table::remove);
                open.computeIfAbsent(eventId, id -> new Open(transaction, new ArrayList<>()))
                        .rows()
                        .addAll(rows);
            }
            return !rows.isEmpty();
        }
    }

    /** Does nothing if the transaction has already ended this cancellation. */
    public void end(String eventId, Object transaction, boolean committed) {
        synchronized (lock) {
            Open ended = open.get(eventId);
            if (ended != null && ended.transaction().equals(transaction)) {
                open.remove(eventId);
                if (!committed) {
                    ended.rows().forEach(table::add);
                }
                lock.notifyAll();
            }
        }
    }

    private void awaitRival(String eventId, Object transaction) throws SQLException {
        long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
        for (Open rival = open.get(eventId);
                rival != null && !rival.transaction().equals(transaction);
                rival = open.get(eventId)) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                throw new SQLTimeoutException("Another transaction has been cancelling the same event for "
                        + LONGEST_WAIT.toSeconds() + " seconds");
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(lock, left);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new SQLException("Interrupted while another transaction was cancelling the same event", e);
            }
        }
    }

    private record Open(Object transaction, List<MemoryRow> rows) {}
}
