package io.outboxee.internal.subscription;

import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.RowOperations;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.subscription.registry.Backfill;
import io.outboxee.internal.subscription.registry.RegisteredListener;
import io.outboxee.internal.subscription.registry.Registration;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step of a rebuild, in one transaction. Afterwards each event in its range of ids comes to each of the subscription's
 * listeners exactly once, whatever they had done with it before:
 *
 * <ul>
 *   <li>An outbox row that is not finished gets no copy, as a claim is still to come. Its note forgets the listeners.
 *   <li>Any other event of the history, and any that waits for them in a copy, gets one fresh copy for them all.
 *   <li>The copies that waited are no longer for them. One that is then for nobody is deleted.
 * </ul>
 *
 * <p>The relay is no part of a rebuild, even if it shares the subscription: a broker must not get the history again.
 */
final class RebuildStep {

    private static final int MOST_WAITING_COPIES = 4 * SubscriptionStore.STEP;

    private final RowOperations outbox;
    private final Registry registry;
    private final String subscription;
    private final Backfill rebuild;
    private final Instant now;
    private final List<RegisteredListener> listeners;
    private final Set<String> ids;
    private final Map<String, DeliveryNote> notesByType = new HashMap<>();

    RebuildStep(RowOperations outbox, Registry registry, String subscription, Backfill rebuild, Instant now) {
        this.outbox = outbox;
        this.registry = registry;
        this.subscription = subscription;
        this.rebuild = rebuild;
        this.now = now;
        listeners = registry.listenersIn(subscription)
                .filter(each -> Registration.isListener(each.id()))
                .toList();
        ids = listeners.stream().map(RegisteredListener::id).collect(Collectors.toSet());
    }

    /** Takes these outbox rows, which are all up to the given id. It stops short of that if very many copies wait. */
    Backfills.Step take(List<RowState> next, long lastOfRows) throws SQLException {
        // The copies are read after the rows, so those that were made when a row was published are all there.
        List<RowState> copies = outbox.copiesBetween(queues(), rebuild.cursor(), lastOfRows, MOST_WAITING_COPIES);
        long last = copies.size() < MOST_WAITING_COPIES
                ? lastOfRows
                : Math.max(rebuild.cursor() + 1, copies.get(copies.size() - 1).id() - 1);
        Map<String, List<RowState>> waiting = copies.stream()
                .filter(copy -> copy.id() <= last && !owedToUs(copy).isEmpty())
                .collect(Collectors.groupingBy(copy -> copy.event(), LinkedHashMap::new, Collectors.toList()));
        List<Event> events = new ArrayList<>();
        for (RowState row : next.stream().filter(each -> each.id() <= last).toList()) {
            List<RowState> its = Objects.requireNonNullElse(waiting.remove(row.event()), List.of());
            // A row that seems unfinished, yet has copies, may have been published between the two reads.
            RowState current = row.status() == Status.PUBLISHED || its.isEmpty()
                    ? row
                    : outbox.read(row.id()).orElse(null);
            if (current != null && current.status() != Status.PUBLISHED && !forgetDone(current)) {
                return waitFor(Registry.OUTBOX);
            }
            events.add(new Event(current, its));
        }
        waiting.values().forEach(its -> events.add(new Event(null, its)));
        events.removeIf(this::staysAsItIs);
        List<RowState> replaced =
                events.stream().flatMap(event -> event.copies.stream()).toList();
        for (RowState copy : replaced) {
            if (copy.claimedBy() != null && !copy.claimedBy().equals(Copy.OF_A_DEAD_NODE)) {
                return waitFor(copy.ref().table());
            }
        }
        Map<StoredRow, Copy> copied = copy(events);
        withdraw(replaced);
        return new Backfills.Step(last, copied);
    }

    /** Where copies for the listeners may wait. That includes the subscriptions that they have come from. */
    private List<String> queues() {
        return Stream.concat(
                        registry.queuesOf(subscription).stream(),
                        listeners.stream()
                                .flatMap(each -> each.places().stream())
                                .map(RegisteredListener.Place::subscription))
                .distinct()
                .toList();
    }

    /** A claim that holds a row has read its note. If its node has died, nobody else may ever end the lease. */
    private Backfills.Step waitFor(String queue) throws SQLException {
        outbox.of(queue).endExpiredLeases(now);
        return Backfills.Step.MUST_WAIT;
    }

    /** False if the row is leased, or has changed. */
    private boolean forgetDone(RowState row) throws SQLException {
        DeliveryNote note = DeliveryNote.parse(row.stored().delivery());
        List<String> others =
                note.done().stream().filter(id -> !ids.contains(id)).toList();
        return others.size() == note.done().size() || outbox.replaceNote(row.stored(), note.withDone(others));
    }

    /** The copies of an event that no listener wants any more stay too, so that it is never deleted unheard. */
    private boolean staysAsItIs(Event event) {
        RowState row = event.row;
        boolean asked = !event.copies.isEmpty() || (row != null && rebuild.covers(row));
        return !asked
                || (row != null && row.discardedFrom().contains(subscription))
                || noteFor(event.source().stored().eventType()).madeFor().isEmpty();
    }

    private DeliveryNote noteFor(String eventType) {
        return notesByType.computeIfAbsent(
                eventType,
                type -> DeliveryNote.forListeners(listeners.stream()
                        .filter(each -> each.lastOwed(type) == Registration.OPEN)
                        .map(RegisteredListener::id)
                        .toList()));
    }

    private Map<StoredRow, Copy> copy(List<Event> events) throws SQLException {
        Map<StoredRow, Copy> copied = new LinkedHashMap<>();
        Map<String, List<Copy>> bySource = new TreeMap<>();
        for (Event event : events) {
            RowState source = event.source();
            if (event.row == null || source.status() == Status.PUBLISHED) {
                DeliveryNote note = noteFor(source.stored().eventType());
                if (event.copies.isEmpty()) {
                    // If they have had it although it shares another event's identity, an operator has replayed it.
                    note = note.withAmbiguous(
                            registry.listenersOffered(subscription, source).containsAll(note.madeFor()));
                } else {
                    // A listener that is being removed keeps what it is owed.
                    note = DeliveryNote.forListeners(Stream.concat(
                                    note.madeFor().stream(),
                                    event.copies.stream().flatMap(copy -> owedToUs(copy).stream()))
                            .distinct()
                            .toList());
                }
                Copy copy = new Copy(source.stored().id(), subscription, note);
                copied.put(source.stored(), copy);
                bySource.computeIfAbsent(source.ref().table(), unused -> new ArrayList<>())
                        .add(copy);
            }
        }
        outbox.adopt(List.copyOf(copied.keySet()));
        for (Map.Entry<String, List<Copy>> each : bySource.entrySet()) {
            outbox.of(each.getKey()).copy(each.getValue(), now);
        }
        return copied;
    }

    private void withdraw(List<RowState> copies) throws SQLException {
        Map<String, List<Long>> forNobody = new TreeMap<>();
        for (RowState copy : copies) {
            List<String> ours = owedToUs(copy);
            if (ours.size() == owed(copy).size()) {
                forNobody
                        .computeIfAbsent(copy.ref().table(), unused -> new ArrayList<>())
                        .add(copy.stored().id());
            } else {
                DeliveryNote note = DeliveryNote.parse(copy.stored().delivery());
                List<String> done =
                        Stream.concat(note.done().stream(), ours.stream()).toList();
                requireUnchanged(outbox.of(copy.ref().table()).replaceNote(copy.stored(), note.withDone(done)));
            }
        }
        for (Map.Entry<String, List<Long>> each : forNobody.entrySet()) {
            requireUnchanged(outbox.of(each.getKey()).delete(each.getValue())
                    == each.getValue().size());
        }
    }

    /** Rolls the step back, with the SQL state of a lost race, after which a store runs it again. */
    private static void requireUnchanged(boolean unchanged) throws SQLException {
        if (!unchanged) {
            throw new SQLException("A copy was claimed while a rebuild was replacing it", "40001");
        }
    }

    /** The listeners that a copy is still for. One of the second format may name none, and is then for all that want it. */
    private List<String> owed(RowState copy) {
        DeliveryNote note = DeliveryNote.parse(copy.stored().delivery());
        Stream<String> named = note.madeFor().isEmpty() || note.madeFor().contains(Registration.ANY)
                ? registry.listenersIn(registry.subscriptionOf(copy.ref().table()))
                        .filter(each -> each.stillHears(copy.stored().eventType()))
                        .map(RegisteredListener::id)
                : note.madeFor().stream();
        return Stream.concat(named, note.owed().stream())
                .distinct()
                .filter(id -> !id.equals(Registration.ANY) && !note.done().contains(id))
                .toList();
    }

    /** A listener that is no longer registered belongs to the subscription in which its copy waits. */
    private List<String> owedToUs(RowState copy) {
        return owed(copy).stream()
                .filter(id -> ids.contains(id)
                        || (copy.ref().table().equals(subscription)
                                && Registration.isListener(id)
                                && registry.listeners().stream()
                                        .noneMatch(each -> each.id().equals(id))))
                .toList();
    }

    /**
     * An event, and the copies of it that wait for the listeners.
     *
     * @param row null if it is gone from the outbox
     */
    private record Event(@Nullable RowState row, List<RowState> copies) {

        RowState source() {
            return row == null ? copies.get(0) : row;
        }
    }
}
