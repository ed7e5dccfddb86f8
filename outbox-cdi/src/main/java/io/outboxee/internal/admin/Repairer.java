package io.outboxee.internal.admin;

import io.outboxee.internal.consume.order.KeyHeads;
import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.admin.SearchableStore;
import io.outboxee.internal.store.admin.Selection;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Replays and discards rows of one store, which were found beforehand. A replay goes oldest first. A discard goes newest
 * first: deleting a key's head lets the rows behind it be delivered, so those must be gone by then.
 */
public final class Repairer {

    private final SearchableStore store;
    private final Predicate<String> blocksOnFailure;
    private final Runnable wake;

    /** The predicate is given a subscription. The last argument wakes the consumers. */
    public Repairer(SearchableStore store, Predicate<String> blocksOnFailure, Runnable wake) {
        this.store = store;
        this.blocksOnFailure = blocksOnFailure;
        this.wake = wake;
    }

    /**
     * Replays or discards this many batches, and returns the remaining ones.
     *
     * @param changed is told of each batch's events that were changed, once that has committed
     */
    public Snapshot repair(Action action, Snapshot rows, int batches, Consumer<List<Match>> changed)
            throws SQLException {
        List<String> all = rows.batches();
        int taken = Math.min(batches, all.size());
        Throttle throttle = new Throttle();
        for (int i = 0; i < taken; i++) {
            List<Match> events = Snapshot.unpack(all.get(action == Action.REPLAY ? i : all.size() - 1 - i));
            changed.accept(repair(action, events, List.of()));
            if (i < all.size() - 1) {
                throttle.pause();
            }
        }
        return new Snapshot(
                action == Action.REPLAY ? all.subList(taken, all.size()) : all.subList(0, all.size() - taken));
    }

    /**
     * Replays or discards events that were picked one by one. A discard also deletes their pending copies that wait
     * behind another picked event, which would otherwise be delivered as soon as that one is gone.
     */
    public void repair(Action action, List<Match> picked, Consumer<List<Match>> changed) throws SQLException {
        Comparator<Match> byId = Comparator.comparingLong(Match::id);
        List<Match> events = picked.stream()
                .distinct()
                .sorted(action == Action.REPLAY ? byId : byId.reversed())
                .toList();
        List<Match> followers = action == Action.DISCARD && events.size() > 1 ? followers(events) : List.of();
        Throttle throttle = new Throttle();
        for (int from = 0; from < events.size(); from += Snapshot.BATCH) {
            if (from > 0) {
                throttle.pause();
            }
            List<Match> batch = events.subList(from, Math.min(events.size(), from + Snapshot.BATCH));
            Set<Long> ids = batch.stream().map(Match::id).collect(Collectors.toSet());
            changed.accept(repair(
                    action,
                    batch,
                    followers.stream().filter(each -> ids.contains(each.id())).toList()));
        }
    }

    /** Counts the events by their {@link Fate}, which is the worst in the subscriptions that their rows were in. */
    public Map<Fate, Long> fates(List<Match> events) throws SQLException {
        Registry registry = store.subscriptions().registry();
        List<Long> ids = events.stream().map(Match::id).distinct().toList();
        // The outbox rows are read again after the copies, or a discard between the two reads would look like a
        // delivery.
        Map<Long, List<RowState>> rows = Stream.concat(
                        store.search().rowsOf(ids).stream(),
                        store.table(Registry.OUTBOX).inTransaction(outbox -> outbox.read(ids)).stream())
                .collect(Collectors.groupingBy(RowState::id));
        return events.stream()
                .collect(Collectors.groupingBy(
                        event -> fateOf(event, rows.getOrDefault(event.id(), List.of()), registry),
                        Collectors.counting()));
    }

    /** An event's rows may have been copied or moved since it was found, so they are matched by their subscriptions. */
    private static Fate fateOf(Match event, List<RowState> rows, Registry registry) {
        List<String> subscriptions = event.rows().stream()
                .map(row -> registry.subscriptionOf(row.table()))
                .toList();
        // An outbox row stands for every subscription.
        Predicate<String> concerns = name -> subscriptions.contains(Registry.OUTBOX) || subscriptions.contains(name);
        List<Fate> fates = new ArrayList<>();
        for (RowState row : rows) {
            if (row.status() != Status.PUBLISHED
                    && concerns.test(registry.subscriptionOf(row.ref().table()))) {
                Fate pending = row.stored().attempts() == 0 ? Fate.WAITING : Fate.RETRYING;
                fates.add(row.status() == Status.FAILED ? Fate.FAILED : pending);
            } else if (row.queue() == null) {
                fates.add(row.discardedFrom().stream().anyMatch(concerns) ? Fate.DISCARDED : Fate.FINISHED);
            }
        }
        return fates.isEmpty() ? Fate.GONE : Collections.max(fates);
    }

    // An event that has failed in one subscription may wait in another, and an outbox row may have been copied by now.
    private List<Match> followers(List<Match> events) throws SQLException {
        Registry registry = store.subscriptions().registry();
        Set<RowRef> picked =
                events.stream().flatMap(event -> event.rows().stream()).collect(Collectors.toSet());
        List<RowState> rows =
                store.search().rowsOf(events.stream().map(Match::id).distinct().toList());
        Set<List<String>> freed = new HashSet<>();
        List<Match> followers = new ArrayList<>();
        for (RowState row :
                rows.stream().sorted(Comparator.comparingLong(RowState::id)).toList()) {
            String key = row.stored().key();
            if (key != null && row.queue() != null) {
                List<String> line = List.of(registry.subscriptionOf(row.ref().table()), key);
                if (picked.contains(row.ref())) {
                    freed.add(line);
                } else if (row.status() == Status.PENDING && freed.contains(line)) {
                    followers.add(new Match(row.id(), Status.PENDING, List.of(row.ref())));
                }
            }
        }
        return followers;
    }

    /** Returns the events of which a row, or a follower, was changed. */
    private List<Match> repair(Action action, List<Match> events, List<Match> followers) throws SQLException {
        Set<RowRef> changed = new HashSet<>();
        for (Map.Entry<Target, List<RowRef>> each :
                byTarget(Stream.concat(events.stream(), followers.stream())).entrySet()) {
            List<Long> ids = change(
                    action,
                    each.getKey(),
                    each.getValue().stream().map(RowRef::id).toList());
            each.getValue().stream().filter(row -> ids.contains(row.id())).forEach(changed::add);
        }
        wake.run();
        Predicate<Match> wasChanged = event -> !Collections.disjoint(changed, event.rows());
        Set<Long> followed =
                followers.stream().filter(wasChanged).map(Match::id).collect(Collectors.toSet());
        return events.stream()
                .filter(wasChanged.or(event -> followed.contains(event.id())))
                .toList();
    }

    /**
     * Groups the rows by statement. Pending rows come first, and among them the outbox's, so that a discard deletes
     * waiting rows before the rows that block them.
     */
    private static Map<Target, List<RowRef>> byTarget(Stream<Match> events) {
        Map<Target, List<RowRef>> rows =
                new TreeMap<>(Comparator.comparing(Target::status).thenComparing(Target::queue));
        events.forEach(event -> event.rows()
                .forEach(row -> rows.computeIfAbsent(
                                new Target(row.table(), event.status()), unused -> new ArrayList<>())
                        .add(row)));
        return rows;
    }

    private List<Long> change(Action action, Target target, List<Long> ids) throws SQLException {
        if (action == Action.REPLAY) {
            return store.replay(target.queue(), ids);
        }
        boolean blocks = store.subscriptions().registry().blocksOnFailure(target.queue(), blocksOnFailure);
        List<StoredRow> deleted = store.discard(target.queue(), ids, target.status()).stream()
                .map(RowState::stored)
                .toList();
        Set<String> keys =
                deleted.stream().map(StoredRow::key).filter(Objects::nonNull).collect(Collectors.toSet());
        KeyHeads.release(store.table(target.queue()), keys, blocks);
        return deleted.stream().map(StoredRow::id).toList();
    }

    /** What can be done about a row. */
    public enum Action {
        REPLAY,
        DISCARD;

        /** Throws {@link IllegalArgumentException} unless the selection has a status that this may be done to. */
        public void check(Selection selection) {
            Status status = selection.status().orElse(null);
            if (this == REPLAY && status != Status.FAILED) {
                throw new IllegalArgumentException("status must be FAILED, as only failed rows can be replayed");
            }
            if (status == null) {
                throw new IllegalArgumentException(
                        "status is missing: say which rows to discard, such as the FAILED ones");
            }
        }
    }

    /** The rows that one statement changes. */
    private record Target(String queue, Status status) {}
}
