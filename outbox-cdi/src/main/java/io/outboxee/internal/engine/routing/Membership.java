package io.outboxee.internal.engine.routing;

import io.outboxee.internal.model.Registration;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.SubscriptionState;
import io.outboxee.internal.model.TypePatterns;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The subscribers that this node has.
 *
 * @param owner the application's {@code default-subscription}
 * @param consumed the subscriptions that this node consumes
 */
public record Membership(String owner, List<Member> members, Set<String> consumed) {
    public Set<String> subscriptions() {
        return members.stream().map(Member::subscription).collect(Collectors.toCollection(TreeSet::new));
    }

    public boolean has(String subscriber) {
        return members.stream().anyMatch(member -> member.id().equals(subscriber));
    }

    public boolean isRegisteredIn(Registry registry) {
        return members.stream()
                .allMatch(member -> registry.find(member.subscription())
                        .filter(state -> state.owner().equals(owner)
                                && state.registrations().stream().anyMatch(member::is))
                        .isPresent());
    }

    /** Whether this node takes a subscription's copies. Those of a listener that has moved follow the listener. */
    public boolean canDeliver(SubscriptionState state) {
        return state.owner().equals(owner)
                && !members.isEmpty()
                && (subscriptions().contains(state.name())
                        || state.registrations().isEmpty()
                        || state.registrations().stream()
                                .anyMatch(each -> each.isPlaceholder() || has(each.subscriber())));
    }

    /** One subscriber. */
    public record Member(String subscription, String id, TypePatterns types, boolean isRelay) {
        boolean is(Registration registration) {
            return registration.isOf(id, types);
        }
    }
}
