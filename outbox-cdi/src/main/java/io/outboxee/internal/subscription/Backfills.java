package io.outboxee.internal.subscription;

import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.row.UnfinishedRow;
import io.outboxee.internal.store.RowOperations;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.subscription.registry.Backfill;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Copies past events to one subscription, whose claims are suspended meanwhile. Copies are delivered in the order of
 * their outbox ids, so past events sort correctly among the copies that already wait. Each step commits together with
 * its cursor, so any node can continue a backfill.
 */
public final class Backfills {
    /** A node holds at most two claims' rows of one key. */
    private static final int LONGEST_RUN = 2000;

    private final RowTable outbox;

    public Backfills(Store store) {
        outbox = store.table(Registry.OUTBOX);
    }

    /** Begins a backfill. Returns false if one is already under way, or the subscription does not exist. */
    public boolean begin(String subscription, Instant since, Instant now) throws SQLException {
        return outbox.inTransaction(rows -> rows.atomically(() -> {
            rows.lockSubscription(subscription);
            boolean free = rows.registry()
                    .find(subscription)
                    .filter(state -> state.backfill() == null)
                    .isPresent();
            if (free) {
                rows.setBackfill(subscription, new Backfill(since, 0, rows.lastId(), now));
            }
            return free;
        }));
    }

    /** Takes the next step of a backfill, whoever began it, and counts the copies made. Empty if none is under way. */
    public OptionalInt step(String subscription, Instant now) throws SQLException {
        return outbox.inTransaction(rows -> rows.atomically(() -> {
            rows.lockSubscription(subscription);
            Registry registry = rows.registry();
            Backfill backfill =
                    registry.find(subscription).map(SubscriptionState::backfill).orElse(null);
            if (backfill == null) {
                return OptionalInt.empty();
            }
            List<RowState> next = rows.between(backfill.cursor(), backfill.lastId(), SubscriptionStore.STEP);
            Map<StoredRow, Copy> wanted = new LinkedHashMap<>();
            List<StoredRow> history = history(rows, backfill, next);
            history.forEach(row -> registry.copyFor(subscription, row).ifPresent(copy -> wanted.put(row, copy)));
            if (!wanted.isEmpty()) {
                reuseWaitingCopies(
                        rows.of(subscription),
                        wanted,
                        history.get(0).id(),
                        next.get(next.size() - 1).id());
                rows.adopt(List.copyOf(wanted.keySet()));
                rows.copy(List.copyOf(wanted.values()), now);
            }
            rows.setBackfill(
                    subscription,
                    next.size() < SubscriptionStore.STEP
                            ? null
                            : new Backfill(
                                    backfill.since(), next.get(next.size() - 1).id(), backfill.lastId(), now));
            return OptionalInt.of(wanted.size());
        }));
    }

    /**
     * The rows to copy, in id order. Those that are leased count too, as their claim may have been made before the
     * subscription's listeners were registered. But a copy is delivered before whatever is still in the outbox, so a
     * leased row is copied only together with all the unfinished rows before it in its key.
     */
    private static List<StoredRow> history(RowOperations rows, Backfill backfill, List<RowState> next)
            throws SQLException {
        Map<Long, StoredRow> history = new TreeMap<>();
        Map<String, Integer> leasedKeys = new HashMap<>();
        for (RowState row : next) {
            String key = row.stored().key();
            if (backfill.covers(row) || (row.claimedBy() != null && key == null)) {
                history.put(row.id(), row.stored());
            } else if (row.claimedBy() != null && key != null) {
                leasedKeys.put(key, LONGEST_RUN);
            }
        }
        for (List<UnfinishedRow> first : rows.firstRows(leasedKeys, true).values()) {
            for (UnfinishedRow row : first.stream()
                    .takeWhile(each -> each.held()
                            && each.id() <= next.get(next.size() - 1).id())
                    .toList()) {
                rows.read(row.id()).ifPresent(leased -> history.put(leased.id(), leased.stored()));
            }
        }
        // One that was published after the first read is no longer among its key's unfinished rows.
        for (RowState row : next) {
            if (row.claimedBy() != null && !history.containsKey(row.id())) {
                rows.read(row.id())
                        .filter(now -> now.status() == Status.PUBLISHED)
                        .ifPresent(now -> history.put(now.id(), now.stored()));
            }
        }
        return List.copyOf(history.values());
    }

    /**
     * Removes the events that already have a copy from {@code wanted}. Such a copy may name fewer listeners than the
     * backfill does, so the others are added to its note. Event ids are compared too, as a database may reuse an outbox
     * id.
     */
    private static void reuseWaitingCopies(RowOperations queue, Map<StoredRow, Copy> wanted, long first, long last)
            throws SQLException {
        Map<String, StoredRow> waiting = new HashMap<>();
        queue.copiesOf(first, last).forEach(copy -> waiting.put(copy.outboxId() + " " + copy.eventId(), copy));
        Map<DeliveryNote, List<Long>> reused = new LinkedHashMap<>();
        wanted.entrySet().removeIf(each -> {
            StoredRow copy =
                    waiting.get(each.getKey().id() + " " + each.getKey().eventId());
            return copy != null
                    && reused.computeIfAbsent(widened(copy, each.getValue()), unused -> new ArrayList<>())
                            .add(copy.id());
        });
        for (Map.Entry<DeliveryNote, List<Long>> each : reused.entrySet()) {
            queue.setNote(each.getValue(), each.getKey());
        }
    }

    /**
     * Adds the backfill's listeners to a copy's note. The listeners that the copy is still owed to stay in it, because
     * one that has since moved or been removed would otherwise lose the event.
     */
    private static DeliveryNote widened(StoredRow waiting, Copy history) {
        DeliveryNote note = DeliveryNote.parse(waiting.delivery());
        Stream<String> stillOwed = Stream.concat(note.madeFor().stream(), note.owed().stream())
                .filter(id -> !note.done().contains(id));
        return DeliveryNote.forListeners(Stream.concat(history.note().madeFor().stream(), stillOwed)
                .distinct()
                .toList());
    }
}
