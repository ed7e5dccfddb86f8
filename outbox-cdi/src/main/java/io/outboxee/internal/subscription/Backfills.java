package io.outboxee.internal.subscription;

import io.outboxee.SubscriptionInfo.Stage;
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
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Copies past events to one subscription, whose claims are suspended meanwhile. Copies are delivered in the order of
 * their outbox ids, so past events sort correctly among the copies that already wait. Each step commits together with
 * its cursor, so any node can continue. A rebuild takes the same steps, once {@link Rebuilds} has prepared it.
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
        return whileLocked(subscription, false, (rows, registry, state) -> {
            if (state.backfill() == null) {
                rows.setBackfill(subscription, Backfill.of(Stage.BACKFILLING, since, rows.lastId(), now));
            }
            return state.backfill() == null;
        });
    }

    /**
     * Takes the next step, whoever began the work. Empty once nothing is under way. The step that lets the subscription go
     * copies nothing, so that a caller can look at each step's events before any of them is delivered.
     */
    public Optional<Step> step(String subscription, Instant now) throws SQLException {
        return whileLocked(subscription, Optional.empty(), (rows, registry, state) -> {
            Backfill backfill = state.backfill();
            if (backfill == null) {
                return Optional.empty();
            }
            if (backfill.isPreparing()) {
                return Optional.of(Step.MUST_WAIT);
            }
            if (backfill.cursor() >= backfill.lastId()) {
                rows.setBackfill(subscription, null);
                return Optional.empty();
            }
            List<RowState> next = rows.between(backfill.cursor(), backfill.lastId(), SubscriptionStore.STEP);
            long last = next.size() < SubscriptionStore.STEP
                    ? backfill.lastId()
                    : next.get(next.size() - 1).id();
            Step step = backfill.stage() == Stage.REBUILDING
                    ? new RebuildStep(rows, registry, subscription, backfill, now).take(next, last)
                    : new Step(last, backfill(rows, registry, subscription, history(rows, backfill, next), now));
            if (!step.mustWait()) {
                rows.setBackfill(
                        subscription,
                        backfill.movedTo(step.reached(), step.copied().size(), now));
            }
            return Optional.of(step);
        });
    }

    /** Works in one transaction, during which nobody else changes the subscription or discards its copies. */
    <T> T whileLocked(String subscription, T ifUnknown, LockedWork<T> work) throws SQLException {
        return outbox.inTransaction(rows -> rows.atomically(() -> {
            rows.lockSubscription(subscription);
            Registry registry = rows.registry();
            Optional<SubscriptionState> state = registry.find(subscription);
            return state.isEmpty() ? ifUnknown : work.run(rows, registry, state.get());
        }));
    }

    private static Map<StoredRow, Copy> backfill(
            RowOperations rows, Registry registry, String subscription, List<RowState> history, Instant now)
            throws SQLException {
        Map<StoredRow, Copy> wanted = new LinkedHashMap<>();
        history.stream()
                .filter(row -> !row.discardedFrom().contains(subscription))
                .map(RowState::stored)
                .forEach(row -> registry.copyFor(subscription, row).ifPresent(copy -> wanted.put(row, copy)));
        if (!wanted.isEmpty()) {
            reuseWaitingCopies(rows, subscription, wanted, history);
            rows.adopt(List.copyOf(wanted.keySet()));
            rows.copy(List.copyOf(wanted.values()), now);
        }
        return wanted;
    }

    /**
     * The rows to copy, in id order. Those that are leased count too, as their claim may have been made before the
     * subscription's listeners were registered. But a copy is delivered before whatever is still in the outbox, so a
     * leased row is copied only together with all the unfinished rows before it in its key.
     */
    private static List<RowState> history(RowOperations rows, Backfill backfill, List<RowState> next)
            throws SQLException {
        Map<Long, RowState> history = new TreeMap<>();
        Map<String, Integer> leasedKeys = new HashMap<>();
        for (RowState row : next) {
            String key = row.stored().key();
            if (backfill.covers(row) || (row.claimedBy() != null && key == null)) {
                history.put(row.id(), row);
            } else if (row.claimedBy() != null && key != null) {
                leasedKeys.put(key, LONGEST_RUN);
            }
        }
        for (List<UnfinishedRow> first : rows.firstRows(leasedKeys, true).values()) {
            for (UnfinishedRow row : first.stream()
                    .takeWhile(each -> each.held()
                            && each.id() <= next.get(next.size() - 1).id())
                    .toList()) {
                rows.read(row.id()).ifPresent(leased -> history.put(leased.id(), leased));
            }
        }
        // One that was published after the first read is no longer among its key's unfinished rows.
        for (RowState row : next) {
            if (row.claimedBy() != null && !history.containsKey(row.id())) {
                rows.read(row.id())
                        .filter(now -> now.status() == Status.PUBLISHED)
                        .ifPresent(now -> history.put(now.id(), now));
            }
        }
        return List.copyOf(history.values());
    }

    /**
     * Removes the events that already have a copy from {@code wanted}. Such a copy may name fewer listeners than the
     * backfill does, so the others are added to its note. A copy that is leased cannot be reused.
     */
    private static void reuseWaitingCopies(
            RowOperations rows, String subscription, Map<StoredRow, Copy> wanted, List<RowState> history)
            throws SQLException {
        long last = history.get(history.size() - 1).id();
        Map<String, StoredRow> waiting = new HashMap<>();
        rows.copiesBetween(List.of(subscription), history.get(0).id() - 1, last, Integer.MAX_VALUE).stream()
                .filter(copy -> copy.claimedBy() == null)
                .forEach(copy -> waiting.put(copy.event(), copy.stored()));
        for (RowState row : history) {
            StoredRow copy = waiting.get(row.event());
            Copy made = wanted.get(row.stored());
            if (copy != null && made != null && rows.of(subscription).replaceNote(copy, widened(copy, made))) {
                wanted.remove(row.stored());
            }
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

    /**
     * What one step has done.
     *
     * @param reached the outbox id up to which the work is done now; zero if the step could do nothing yet
     * @param copied the new copies, by the rows that they were made from
     */
    public record Step(long reached, Map<StoredRow, Copy> copied) {

        static final Step MUST_WAIT = new Step(0, Map.of());

        public boolean mustWait() {
            return reached == 0;
        }
    }

    /** What is done while a subscription is locked. */
    interface LockedWork<T> {
        T run(RowOperations rows, Registry registry, SubscriptionState state) throws SQLException;
    }
}
