package io.outboxee.internal.subscription;

import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.subscription.registry.RegisteredListener;
import io.outboxee.internal.subscription.registry.Registration;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import io.outboxee.internal.subscription.registry.Survey;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Decides how this node changes the registry. A registration goes through three stages.
 *
 * <ol>
 *   <li>It is made by the first node that has the listener, before that node claims anything.
 *   <li>It <em>ends</em> once its nodes are gone and a node that started later runs without it. Until then the listener
 *       may only be away, and its events are kept. Afterwards it is still owed the events up to that moment.
 *   <li>It is dropped when none of those events is left.
 * </ol>
 *
 * <p>No clocks are compared. A node counts as gone when it has said so, or when its heartbeat has not changed during
 * several of ours. Neither a wrong clock nor a database outage can cause that.
 */
public final class Registrar {
    public static final Duration HEARTBEAT = Duration.ofSeconds(5);

    private static final int SILENT_HEARTBEATS = 6;
    private static final int TRIES = 20;

    private final Membership node;
    private final SubscriptionStore store;
    private Map<List<Object>, Long> firstSeenAtBeat = Map.of();
    private Map<List<Object>, LastRow> lastIdAtRemoval = Map.of();
    private Instant lastBeat = Instant.MIN;
    private long beats;
    private long generation;

    public Registrar(Membership node, SubscriptionStore store) {
        this.node = node;
        this.store = store;
    }

    /** Edits the registry and saves it, again if somebody else has changed it meanwhile. Returns what is stored then. */
    public static Survey change(SubscriptionStore store, Edit edit) throws SQLException {
        for (int tries = 0; tries < TRIES; tries++) {
            Survey survey = store.survey();
            Registry after = edit.apply(survey.registry());
            if (after.equals(survey.registry()) || store.save(survey.registry(), after)) {
                return new Survey(after, survey.pending());
            }
        }
        throw new SQLException(
                "Others changed the subscriptions " + TRIES + " times while this node tried to", "40001");
    }

    public boolean isDue(Registry registry, Instant now) {
        return !node.members().isEmpty() && (isTimeForBeat(now) || !node.isNamedIn(registry));
    }

    private boolean isTimeForBeat(Instant now) {
        return !now.isBefore(lastBeat.plus(HEARTBEAT)) || now.isBefore(lastBeat);
    }

    /**
     * The registry after a heartbeat. If it is saved, {@link #saved} must follow.
     *
     * @throws io.outboxee.internal.store.SchemaMismatch if this application collides with another
     */
    public Registry updated(Registry before, Instant now) throws SQLException {
        if (beats == 0) {
            Collisions.check(node, before, now);
        }
        // The number of the first try stays, even if its save fails. With a new one, this node would count as later
        // than those that have started since, and would remove their listeners.
        if (generation == 0) {
            generation =
                    1 + own(before).mapToLong(Registration::generation).max().orElse(0);
        }
        Registry after = withoutSilentNodes(before);
        for (String name : node.subscriptions()) {
            after = after.with(
                    joined(after.find(name).orElse(SubscriptionState.unregistered(name, node.owner())), now));
        }
        // When a listener moves, its old registration ends with the last event that the old subscription may have a
        // copy of. That id is only known after the new registration has committed.
        boolean registered = node.isNamedIn(before);
        after = ended(
                after,
                each -> each.nodes().isEmpty()
                        && each.generation() < generation
                        && (registered
                                || !(node.has(each.subscriber())
                                        || each.subscriber().equals(Registration.ANY))));
        return withoutFinished(after);
    }

    public void saved(Instant now) {
        if (isTimeForBeat(now)) {
            beats++;
            lastBeat = now;
        }
    }

    /**
     * The first step of a clean stop. It ends the registrations that only this node still has, if a later one runs without
     * them, so that no more events are kept for those listeners. A later node that has gone again, as a canary does, does
     * not count: the listeners are then only away.
     */
    public Registry stopping(Registry before) throws SQLException {
        long latest = own(before)
                .flatMap(each -> each.nodes().values().stream())
                .mapToLong(Registration.Heartbeat::generation)
                .max()
                .orElse(0);
        return ended(before, each -> each.nodes().keySet().equals(Set.of(node.node())) && each.generation() < latest);
    }

    /** The last step of a clean stop, after which this node counts as gone. */
    public Registry stopped(Registry before) {
        return changed(before, (state, each) -> without(each, node.node()::equals));
    }

    private SubscriptionState joined(SubscriptionState state, Instant now) {
        List<Registration> registrations = new ArrayList<>(state.registrations());
        for (Membership.Member member : node.members()) {
            if (member.subscription().equals(state.name())) {
                Optional<Registration> known =
                        registrations.stream().filter(member::is).findFirst();
                Map<String, Registration.Heartbeat> nodes =
                        new HashMap<>(known.map(Registration::nodes).orElse(Map.of()));
                nodes.put(node.node(), new Registration.Heartbeat(now, generation));
                registrations.removeIf(member::is);
                registrations.add(new Registration(
                        member.id(),
                        member.types(),
                        node.application(),
                        Math.max(generation, known.map(Registration::generation).orElse(0L)),
                        Map.copyOf(nodes),
                        known.map(Registration::registeredAt).orElse(now),
                        Registration.OPEN));
            }
        }
        return state.withRegistrations(registrations)
                .seenBy(node.owner(), node.consumed().contains(state.name()) ? now : null);
    }

    private Registry withoutSilentNodes(Registry registry) {
        Map<List<Object>, Long> seen = new HashMap<>();
        Registry heard = changed(
                registry,
                (state, each) -> without(each, other -> {
                    List<Object> heartbeat =
                            List.of(other, Objects.requireNonNull(each.nodes().get(other)));
                    return beats
                                    - seen.computeIfAbsent(
                                            heartbeat, unused -> firstSeenAtBeat.getOrDefault(heartbeat, beats))
                            >= SILENT_HEARTBEATS;
                }));
        firstSeenAtBeat = seen;
        return heard;
    }

    private Registry ended(Registry registry, Predicate<Registration> which) throws SQLException {
        Predicate<Registration> open = each -> !each.hasEnded() && which.test(each);
        if (own(registry).noneMatch(open)) {
            return registry;
        }
        long lastId = store.lastOutboxId();
        return changed(
                registry,
                (state, each) ->
                        open.test(each) && !mustStayOpen(registry, state, each, open) ? each.endedAfter(lastId) : each);
    }

    /**
     * Whether a registration must stay open because nodes still run its listener, but only in other subscriptions. The
     * newest registration decides where a listener's events go, for those nodes too.
     */
    private static boolean mustStayOpen(
            Registry registry, SubscriptionState state, Registration registration, Predicate<Registration> ending) {
        return registry.listenersIn(state.name())
                .filter(listener -> listener.id().equals(registration.subscriber()))
                .map(listener -> listener.places().stream()
                        .filter(place -> !place.registration().hasEnded() && !ending.test(place.registration()))
                        .map(RegisteredListener.Place::subscription)
                        .toList())
                .anyMatch(left -> !left.isEmpty() && !left.contains(state.name()));
    }

    private Registry withoutFinished(Registry registry) throws SQLException {
        Map<List<Object>, LastRow> removed = new HashMap<>();
        Registry after = registry;
        for (SubscriptionState state : registry.ownedBy(node.owner()).toList()) {
            List<Registration> kept = new ArrayList<>();
            for (Registration each : state.registrations()) {
                if (!each.isRemoved() || !isFinished(registry, state, each, removed)) {
                    kept.add(each);
                }
            }
            boolean unused = kept.isEmpty() && !state.isHeld() && !store.hasRowsUpTo(state.name(), Long.MAX_VALUE);
            after = unused ? after.without(state.name()) : after.with(state.withRegistrations(kept));
        }
        lastIdAtRemoval = removed;
        return after;
    }

    /**
     * Whether a removed registration has no events left. The queues are read in the order in which an event moves
     * through them, so that one which moves between two reads is not missed.
     */
    private boolean isFinished(
            Registry registry, SubscriptionState state, Registration registration, Map<List<Object>, LastRow> removed)
            throws SQLException {
        // The listener's last node may have written events after the registration ended. Their notes say that a
        // listener exists, so the registration must stay until they are finished too.
        List<Object> identity = List.of(state.name(), registration.subscriber(), registration.lastOutboxId());
        LastRow last = lastIdAtRemoval.containsKey(identity)
                ? lastIdAtRemoval.get(identity)
                : new LastRow(Math.max(store.lastOutboxId(), registration.lastOutboxId()), false);
        // A scheduled event among those rows is not finished when its row goes, but has a later one.
        if (!last.coversScheduled() && !store.hasRowsUpTo(Registry.OUTBOX, last.id())) {
            last = new LastRow(Math.max(store.lastOutboxId(), last.id()), true);
        }
        removed.put(identity, last);
        RegisteredListener listener = registry.listeners().stream()
                .filter(each -> each.owner().equals(node.owner()) && each.id().equals(registration.subscriber()))
                .findFirst()
                .orElseThrow();
        // Without its newest registration, a listener would fall back to a subscription that it has left.
        boolean preventsFallback = listener.subscription().equals(state.name())
                && !listener.isCurrent()
                && listener.places().stream()
                        .anyMatch(place -> !place.subscription().equals(state.name()));
        return !preventsFallback
                && last.coversScheduled()
                && !store.hasRowsUpTo(Registry.OUTBOX, last.id())
                && !store.hasRowsUpTo(state.name(), registration.lastOutboxId())
                && !store.hasRowsUpTo(
                        listener.ownQueue(), listener.isRemoved() ? Long.MAX_VALUE : registration.lastOutboxId());
    }

    /** A change of the registry. It may be applied several times. */
    public interface Edit {
        Registry apply(Registry before) throws SQLException;
    }

    /** The last outbox row that a removed registration may be needed for. */
    private record LastRow(long id, boolean coversScheduled) {}

    private Stream<Registration> own(Registry registry) {
        return registry.ownedBy(node.owner()).flatMap(state -> state.registrations().stream());
    }

    private Registry changed(Registry registry, BiFunction<SubscriptionState, Registration, Registration> change) {
        return new Registry(registry.subscriptions().stream()
                .map(state -> state.owner().equals(node.owner())
                        ? state.withRegistrations(state.registrations().stream()
                                .map(each -> change.apply(state, each))
                                .toList())
                        : state)
                .toList());
    }

    private static Registration without(Registration registration, Predicate<String> gone) {
        Map<String, Registration.Heartbeat> nodes = new HashMap<>(registration.nodes());
        return nodes.keySet().removeIf(gone) ? registration.withNodes(nodes) : registration;
    }
}
