package io.outboxee.internal.engine.routing;

import io.outboxee.internal.log.LogText;
import io.outboxee.internal.model.Registration;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.SubscriptionState;
import io.outboxee.internal.store.Copies;
import io.outboxee.internal.store.SchemaMismatch;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Decides how this node changes the registry. It adds its own subscribers at once, and drops another node's only when
 * they have not been heard of for a while, so registrations only grow while nodes disagree.
 */
public final class Registrar {
    public static final Duration HEARTBEAT = Duration.ofSeconds(5);
    static final Duration SILENCE = HEARTBEAT.multipliedBy(3);

    private static final System.Logger LOG = System.getLogger(Registrar.class.getName());

    private final Membership node;
    private Set<List<String>> drained = Set.of();
    private Instant lastBeat = Instant.MIN;
    private Instant beatingSince = Instant.MAX;

    public Registrar(Membership node) {
        this.node = node;
    }

    public boolean isDue(Registry registry, Instant now) {
        return !node.members().isEmpty()
                && (!node.isRegisteredIn(registry)
                        || !now.isBefore(lastBeat.plus(HEARTBEAT))
                        || now.isBefore(lastBeat));
    }

    /**
     * The registry as it should be.
     *
     *
     * @throws SchemaMismatch if this application collides with another
     */
    public Registry updated(Registry before, Copies copies, Instant now) throws SQLException {
        if (!node.isRegisteredIn(before)) {
            checkOthers(before, now);
        }
        Registry after = before;

        for (String name : node.subscriptions()) {
            after = after.with(
                    joined(after.find(name).orElse(SubscriptionState.unregistered(name, node.owner())), now));
        }
        // After an outage, the other nodes have not had their chance to be heard yet.
        boolean mayNarrow =
                !now.isAfter(lastBeat.plus(SILENCE)) && !now.minus(SILENCE).isBefore(beatingSince);
        return mayNarrow ? narrowed(after, copies, now) : after;
    }

    public void saved(Instant now) {
        beatingSince = now.isAfter(lastBeat.plus(SILENCE)) ? now : beatingSince;
        lastBeat = now;
    }

    private SubscriptionState joined(SubscriptionState state, Instant now) {
        List<Registration> registrations = new ArrayList<>(state.registrations());
        for (Membership.Member member : node.members()) {
            if (member.subscription().equals(state.name())) {
                Instant since = registrations.stream()
                        .filter(member::is)
                        .map(Registration::registeredAt)
                        .findFirst()
                        .orElse(now);
                registrations.removeIf(member::is);
                registrations.add(new Registration(member.id(), member.types(), since, now));
            }
        }
        return state.withRegistrations(registrations)
                .seenBy(node.owner(), node.consumed().contains(state.name()) ? now : null);
    }

    private Registry narrowed(Registry registry, Copies copies, Instant now) throws SQLException {
        Registry narrowed = registry;
        Set<List<String>> nowDrained = new HashSet<>();
        for (SubscriptionState state : registry.ownedBy(node.owner()).toList()) {
            List<Registration> kept = new ArrayList<>();
            for (Registration each : state.registrations()) {
                boolean moved = each.isPlaceholder()
                        || (!isLiveIn(state, each.subscriber(), now)
                                && registry.ownedBy(node.owner())
                                        .anyMatch(other -> isLiveIn(other, each.subscriber(), now)));
                if (isLive(each, now)) {
                    kept.add(each);
                } else if (moved) {
                    // It keeps its keys' order until its last copy here is gone. Two looks allow for a router at work.
                    List<String> place = List.of(state.name(), each.subscriber());
                    if (!copies.areOwed(state.name(), each.subscriber(), null)) {
                        nowDrained.add(place);
                    }
                    if (!nowDrained.contains(place) || !drained.contains(place)) {
                        kept.add(each);
                    }
                } else if (!node.subscriptions().contains(state.name())) {
                    // Its nodes may only be down.
                    kept.add(each);
                }
            }
            narrowed = narrowed.with(state.withRegistrations(kept));
        }
        drained = nowDrained;
        return narrowed;
    }

    private void checkOthers(Registry registry, Instant now) {
        boolean starting = lastBeat.equals(Instant.MIN);
        for (SubscriptionState other : registry.subscriptions()) {
            if (other.owner().equals(node.owner())) {
                continue;
            }
            Optional<String> shared = node.members().stream()
                    .filter(member -> !member.isRelay())
                    .map(Membership.Member::id)
                    .filter(id -> other.registrations().stream()
                            .anyMatch(each -> each.subscriber().equals(id)))
                    .findFirst();
            boolean running = other.registrations().stream().anyMatch(each -> isLive(each, now));
            String application = "the application whose default-subscription is " + LogText.quote(other.owner());
            // With the same listeners, it is this application under a new default-subscription.
            if (node.subscriptions().contains(other.name()) && (running || shared.isEmpty())) {
                throw new SchemaMismatch("The subscription " + LogText.quote(other.name()) + " belongs to "
                        + application + ". Give this one another name, or remove that one once it is no longer needed");
            }
            if (shared.isPresent() && !node.subscriptions().contains(other.name())) {
                String clash = "The listener id " + LogText.quote(shared.get()) + " is also used by " + application
                        + ". Applications that share a table share its inbox, so their listeners need different ids";
                if (running && starting) {
                    throw new SchemaMismatch(
                            clash + ". If this is that application under a new name, stop all its nodes and wait "
                                    + SILENCE.toSeconds() + " s");
                }
                LOG.log(Level.WARNING, clash);
            }
        }
    }

    private static boolean isLiveIn(SubscriptionState state, String subscriber, Instant now) {
        return state.registrations().stream()
                .anyMatch(each -> each.subscriber().equals(subscriber) && isLive(each, now));
    }

    private static boolean isLive(Registration registration, Instant now) {
        return !registration.isPlaceholder()
                && !registration.seenAt().plus(SILENCE).isBefore(now);
    }
}
