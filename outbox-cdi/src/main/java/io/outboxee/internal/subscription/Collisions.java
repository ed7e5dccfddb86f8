package io.outboxee.internal.subscription;

import io.outboxee.internal.config.Key;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.store.SchemaMismatch;
import io.outboxee.internal.subscription.registry.Registration;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Refuses a node that would take another application's events, or share its inbox entries. */
final class Collisions {
    private static final System.Logger LOG = System.getLogger(Collisions.class.getName());
    private static final Duration RECENTLY = Registrar.HEARTBEAT.multipliedBy(3);

    private Collisions() {}

    /** Throws {@link SchemaMismatch}, with the remedy. */
    static void check(Membership node, Registry registry, Instant now) {
        checkSameDefault(node, registry);
        registry.subscriptions().stream()
                .filter(other -> !other.owner().equals(node.owner()))
                .forEach(other -> checkOther(node, other, now));
    }

    /**
     * Two applications with one {@code default-subscription} would pass for two versions of one, and each would remove the
     * other's listeners. A new version keeps the application's name, or at least one of its listeners.
     */
    private static void checkSameDefault(Membership node, Registry registry) {
        List<Registration> known = registry.ownedBy(node.owner())
                .flatMap(state -> state.registrations().stream())
                .filter(each -> !each.hasEnded() && !each.application().isEmpty())
                .toList();
        // Every relay has the same id, so it counts only for an application that has nothing else.
        boolean same = known.stream()
                .anyMatch(each -> each.application().equals(node.application())
                        || (each.subscriber().equals(DeliveryNote.RELAY)
                                ? node.members().size() == 1
                                        && known.size() == 1
                                        && node.members().get(0).is(each)
                                : node.has(each.subscriber())));
        if (!known.isEmpty() && !node.application().isEmpty() && !same) {
            throw new SchemaMismatch(
                    "The application " + LogText.quote(known.get(0).application())
                            + " consumes this table under the default-subscription "
                            + LogText.quote(node.owner()) + ", so " + LogText.quote(node.application())
                            + " would take its events. Set " + Key.DEFAULT_SUBSCRIPTION
                            + " to a name of its own. If this is that application under a new name, keep one of its listeners' ids for this deployment");
        }
    }

    private static void checkOther(Membership node, SubscriptionState other, Instant now) {
        Optional<String> shared = other.registrations().stream()
                .map(Registration::subscriber)
                .filter(id -> !id.equals(DeliveryNote.RELAY) && node.has(id))
                .findFirst();
        boolean running = other.registrations().stream()
                .anyMatch(each ->
                        !each.nodes().isEmpty() && !each.seenAt().plus(RECENTLY).isBefore(now));
        String application = "the application whose default-subscription is " + LogText.quote(other.owner());
        // With the same listeners and no running node, it is this application under a new default-subscription.
        if (node.subscriptions().contains(other.name()) && (running || shared.isEmpty())) {
            throw new SchemaMismatch("The subscription " + LogText.quote(other.name()) + " belongs to " + application
                    + ". Give this one another name, or remove that one once it is no longer needed");
        }
        if (shared.isPresent() && !node.subscriptions().contains(other.name())) {
            String clash = "The listener id " + LogText.quote(shared.get()) + " is also used by " + application
                    + ". Applications that share a table share its inbox, so their listeners need different ids";
            if (running) {
                throw new SchemaMismatch(
                        clash + ". If this is that application under a new name, stop all its nodes first");
            }
            LOG.log(Level.WARNING, clash);
        }
    }
}
