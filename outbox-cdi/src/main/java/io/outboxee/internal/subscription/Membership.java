package io.outboxee.internal.subscription;

import io.outboxee.internal.row.TypePatterns;
import io.outboxee.internal.subscription.registry.Registration;
import io.outboxee.internal.subscription.registry.Registry;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The subscribers that this node has.
 *
 * @param node tells this node from all others, also from an earlier run of its process
 * @param owner the application's {@code default-subscription}
 * @param application the name under which it is deployed; empty if that is unknown
 * @param consumed the subscriptions that this node consumes
 */
public record Membership(String node, String owner, String application, List<Member> members, Set<String> consumed) {

    public Set<String> subscriptions() {
        return members.stream().map(Member::subscription).collect(Collectors.toCollection(TreeSet::new));
    }

    public boolean has(String subscriber) {
        return members.stream().anyMatch(member -> member.id().equals(subscriber));
    }

    /** Whether every event that a claim picks now will be owed to all of this node's subscribers that want it. */
    public boolean isRegisteredIn(Registry registry) {
        return allHave(registry, each -> !each.hasEnded() || each.nodes().containsKey(node));
    }

    /** Whether each of this node's subscribers has an open registration that lists this node. */
    boolean isNamedIn(Registry registry) {
        return allHave(registry, each -> !each.hasEnded() && each.nodes().containsKey(node));
    }

    private boolean allHave(Registry registry, Predicate<Registration> test) {
        return members.stream()
                .allMatch(member -> registry.find(member.subscription())
                        .filter(state -> state.owner().equals(owner)
                                && state.registrations().stream()
                                        .filter(member::is)
                                        .anyMatch(test))
                        .isPresent());
    }

    /** One subscriber. */
    public record Member(String subscription, String id, TypePatterns types) {
        boolean is(Registration registration) {
            return registration.isOf(id, types);
        }
    }
}
