package io.outboxee.internal.subscription;

import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.RowOperations;
import io.outboxee.internal.subscription.registry.RegisteredListener;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One reading of how far a subscription is with some events and keys.
 *
 * <p>An event moves from the outbox to a subscription's queue and on to a listener's own, each time in one transaction and
 * never back. The rows are read in that order, so one that moves between two reads is not taken for finished.
 */
public final class Progress {
    private static final int ROWS_PER_KEY = 50;

    private final Registry registry;
    private final String subscription;
    private final List<RegisteredListener> listeners;
    private final Predicate<String> blocksOnFailure;
    private final Map<String, List<RowState>> byEvent = new HashMap<>();
    private final Map<String, List<RowState>> byKey = new HashMap<>();

    /** The events that an operator has discarded from the subscription. They have no copy, and yet were never finished. */
    private final Set<String> discarded = new HashSet<>();

    /** For a key with more rows than were read, the outbox id up to which all were. */
    private final Map<String, Long> readUpTo = new HashMap<>();

    private Progress(Registry registry, String subscription, Predicate<String> blocksOnFailure) {
        this.registry = registry;
        this.subscription = subscription;
        this.blocksOnFailure = blocksOnFailure;
        listeners = registry.listenersIn(subscription).toList();
    }

    /** The predicate is given a subscription, and tells whether a failed event blocks its key there. */
    public static Progress read(
            RowOperations outbox,
            String subscription,
            Set<String> eventIds,
            Set<String> keys,
            Predicate<String> blocksOnFailure)
            throws SQLException {
        Progress progress = new Progress(outbox.registry(), subscription, blocksOnFailure);
        Map<String, Integer> sizes = new HashMap<>();
        for (RowState row : outbox.rowsOfEvents(eventIds, true)) {
            progress.byEvent
                    .computeIfAbsent(Objects.requireNonNull(row.stored().eventId()), unused -> new ArrayList<>())
                    .add(row);
            // The head of its key is enough to tell whether it waits behind a failure.
            if (row.stored().key() != null && row.claimedBy() == null && progress.isOwed(row)) {
                sizes.put(row.stored().key(), 1);
            }
        }
        progress.readDiscards(outbox);
        keys.forEach(key -> sizes.put(key, ROWS_PER_KEY));
        if (!sizes.isEmpty()) {
            progress.readKeys(outbox, sizes);
        }
        return progress;
    }

    /** Reads the outbox rows once more, after the copies, or a discard between the two reads would look like a delivery. */
    private void readDiscards(RowOperations outbox) throws SQLException {
        List<Long> published = byEvent.values().stream()
                .flatMap(List::stream)
                .filter(row -> row.status() == Status.PUBLISHED)
                .map(RowState::id)
                .toList();
        outbox.read(published).stream()
                .filter(row -> row.discardedFrom().contains(subscription))
                .forEach(
                        row -> discarded.add(Objects.requireNonNull(row.stored().eventId())));
    }

    private void readKeys(RowOperations outbox, Map<String, Integer> sizes) throws SQLException {
        readKeys(outbox, null, sizes);
        List<String> shared = Stream.concat(
                        Stream.of(subscription),
                        listeners.stream()
                                .flatMap(each -> each.places().stream())
                                .map(RegisteredListener.Place::subscription))
                .distinct()
                .toList();
        for (List<String> queues : List.of(
                shared, listeners.stream().map(RegisteredListener::ownQueue).toList())) {
            for (String queue : outbox.withCopies(queues)) {
                readKeys(outbox.of(queue), queue, sizes);
            }
        }
    }

    private void readKeys(RowOperations rows, @Nullable String queue, Map<String, Integer> sizes) throws SQLException {
        List<Long> ids = new ArrayList<>();
        rows.firstRows(sizes, true).forEach((key, first) -> {
            first.forEach(row -> ids.add(row.id()));
            if (first.size() >= ROWS_PER_KEY) {
                readUpTo.merge(key, first.get(ROWS_PER_KEY - 1).outboxId(), Math::min);
            }
        });
        for (RowState row : rows.read(ids)) {
            byKey.computeIfAbsent(Objects.requireNonNull(row.stored().key()), unused -> new ArrayList<>())
                    .add(row.in(queue));
        }
    }

    /** Covers every event with this id. An id that has no row may not be committed yet, and so is not finished. */
    public Remaining ofEvent(String eventId) {
        List<RowState> rows = byEvent.getOrDefault(eventId, List.of());
        return remaining(rows, !rows.isEmpty() && !discarded.contains(eventId));
    }

    /** Covers the key's events up to an outbox id. */
    public Remaining ofKey(String key, long lastId) {
        return remaining(
                byKey.getOrDefault(key, List.of()).stream()
                        .filter(row -> row.id() <= lastId)
                        .toList(),
                readUpTo.getOrDefault(key, Long.MAX_VALUE) >= lastId);
    }

    private Remaining remaining(List<RowState> rows, boolean areAll) {
        List<RowState> owed = rows.stream().filter(this::isOwed).toList();
        // A backfill or a rebuild may yet copy any event, and a subscription that has not registered only seems to have
        // nothing to do.
        boolean settled = !listeners.isEmpty()
                && registry.find(subscription)
                        .filter(state -> state.backfill() == null)
                        .isPresent();
        return new Remaining(
                owed.stream().map(RowState::ref).collect(Collectors.toSet()),
                areAll && settled,
                owed.stream()
                        .flatMap(row -> failureOf(row).stream())
                        .findFirst()
                        .orElse(null));
    }

    private boolean isOwed(RowState row) {
        if (row.status() == Status.PUBLISHED) {
            return false;
        }
        DeliveryNote note = DeliveryNote.parse(row.stored().delivery());
        String queue = row.queue();
        Stream<RegisteredListener> lacking =
                listeners.stream().filter(each -> !note.done().contains(each.id()));
        if (queue == null) {
            return registry.sole()
                            .filter(sole -> sole.name().equals(subscription))
                            .isPresent()
                    || lacking.anyMatch(each -> note.owed().contains(each.id())
                            || note.owedAs(row.stored())
                                    <= each.lastOwed(row.stored().eventType()));
        }
        // A listener that has moved here may have left copies in its former subscription.
        return registry.subscriptionOf(queue).equals(subscription)
                || lacking.anyMatch(
                        each -> (note.madeFor().isEmpty() || note.madeFor().contains(each.id()))
                                && each.places().stream()
                                        .anyMatch(place -> place.subscription().equals(queue)));
    }

    private Optional<String> failureOf(RowState row) {
        if (hasFailedHere(row)) {
            return Optional.of(describe(row) + " is FAILED");
        }
        String queue = row.ref().table();
        if (row.claimedBy() != null || !registry.blocksOnFailure(queue, blocksOnFailure)) {
            return Optional.empty();
        }
        return byKey.getOrDefault(row.stored().key(), List.of()).stream()
                .filter(other ->
                        Objects.equals(other.queue(), row.queue()) && other.id() < row.id() && hasFailedHere(other))
                .findFirst()
                .map(blocker -> describe(row) + " waits behind " + describe(blocker) + ", which is FAILED");
    }

    /** An outbox row that another subscription has failed is about to be copied, and then holds up only that one. */
    private boolean hasFailedHere(RowState row) {
        return row.status() == Status.FAILED
                && (row.queue() != null
                        || DeliveryNote.parse(row.stored().delivery())
                                .blames(listeners.stream()
                                        .map(RegisteredListener::id)
                                        .toList()));
    }

    private static String describe(RowState row) {
        return "the event " + LogText.quote(String.valueOf(row.stored().eventId()));
    }

    /**
     * What the subscription still has to do.
     *
     * @param areAll whether it has finished once it has finished these rows
     * @param failure why it cannot finish without an operator
     */
    public record Remaining(
            Set<RowRef> rows, boolean areAll, @Nullable String failure) {}
}
