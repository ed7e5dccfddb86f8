package io.outboxee.internal.admin;

import io.outboxee.SubscriptionInfo;
import io.outboxee.internal.config.SubscriptionName;
import io.outboxee.internal.model.Backlog;
import io.outboxee.internal.model.Backlogs;
import io.outboxee.internal.model.RegisteredListener;
import io.outboxee.internal.model.Registration;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.SubscriptionState;
import io.outboxee.internal.store.SubscriptionStore;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The subscriptions of one outbox, as operators see them.
 *
 * @param withCopies those that have copies, registered or not
 */
record Roster(Registry registry, Set<String> withCopies) {

    static Roster read(SubscriptionStore store) throws SQLException {
        return new Roster(
                store.survey().registry(),
                store.backlogs(1, Instant.EPOCH).copies().keySet());
    }

    /** Until one is registered, there is {@code default}. */
    Set<String> names() {
        Set<String> names =
                withCopies.stream().map(registry::subscriptionOf).collect(Collectors.toCollection(TreeSet::new));
        names.addAll(registry.subscriptions().isEmpty() ? List.of(SubscriptionName.DEFAULT) : registry.names());
        return names;
    }

    /** The one that has the outbox's own rows to itself. */
    Optional<String> direct() {
        return registry.subscriptions().isEmpty()
                ? Optional.of(SubscriptionName.DEFAULT)
                : registry.sole().map(SubscriptionState::name);
    }

    boolean consumesOutbox(String name) {
        return direct().filter(name::equals).isPresent();
    }

    /** Whether a failed row of the outbox holds up its key. While several subscriptions share it, it always does. */
    boolean outboxBlocks(Predicate<String> blocksOnFailure) {
        return direct().map(blocksOnFailure::test).orElse(true);
    }

    static List<SubscriptionInfo> describe(Registry registry, Backlogs backlogs, List<String> unregisteredListeners) {
        Roster roster = new Roster(registry, backlogs.copies().keySet());
        List<SubscriptionInfo> all = new ArrayList<>();
        for (String name : roster.names()) {
            boolean direct = roster.consumesOutbox(name);
            Backlog backlog = registry.queuesOf(name).stream()
                    .map(backlogs::of)
                    .reduce(direct ? backlogs.outbox() : Backlog.NONE, Backlog::plus);
            SubscriptionInfo.Builder info = SubscriptionInfo.builder()
                    .name(name)
                    .pending(backlog.pending())
                    .failed(backlog.failed())
                    .oldestPending(Duration.ofSeconds(backlog.oldestPendingSeconds()))
                    .listenerIds(direct ? unregisteredListeners : List.of());
            registry.find(name)
                    .ifPresent(state -> info.paused(state.paused())
                            .lastSeen(state.lastSeen())
                            .listenerIds(registry.listenersIn(name)
                                    .filter(RegisteredListener::isCurrent)
                                    .map(RegisteredListener::id)
                                    .filter(id -> !id.equals(Registration.ANY))
                                    .sorted()
                                    .toList()));
            all.add(info.build());
        }
        return List.copyOf(all);
    }
}
