package io.outboxee.internal.admin;

import io.outboxee.SubscriptionInfo;
import io.outboxee.internal.config.SubscriptionName;
import io.outboxee.internal.consume.EngineStatus;
import io.outboxee.internal.store.Backlog;
import io.outboxee.internal.store.Backlogs;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.subscription.registry.Backfill;
import io.outboxee.internal.subscription.registry.RegisteredListener;
import io.outboxee.internal.subscription.registry.Registration;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The subscriptions of one outbox, as operators see them. They never see a listener's own queue, whose copies count as
 * those of its subscription.
 *
 * @param withCopies the queues that have copies, registered or not
 */
record Roster(Registry registry, Set<String> withCopies) {

    static Roster read(SubscriptionStore store) throws SQLException {
        return new Roster(store.registry(), store.queuesWithCopies());
    }

    /** Throws {@link IllegalArgumentException} unless this is the name of a subscription here, or among the others. */
    String known(String name, List<String> others) {
        Set<String> names = new TreeSet<>(registry.names());
        names.addAll(others);
        withCopies.forEach(queue -> names.add(registry.subscriptionOf(queue)));
        if (!names.contains(name)) {
            throw new IllegalArgumentException(SubscriptionName.unknown(name, names));
        }
        return name;
    }

    /** The queues of a subscription: those that are registered for it, and any others that still have its copies. */
    Set<String> queuesOf(String name) {
        Set<String> queues = new LinkedHashSet<>(registry.queuesOf(name));
        withCopies.stream()
                .filter(queue -> registry.subscriptionOf(queue).equals(name))
                .forEach(queues::add);
        return queues;
    }

    static List<SubscriptionInfo> describe(Registry registry, Backlogs backlogs, EngineStatus engine) {
        Set<String> names = new TreeSet<>(registry.names());
        names.addAll(backlogs.copies().keySet());
        List<SubscriptionInfo> all = new ArrayList<>();
        for (String name : names) {
            Backlog backlog = backlogs.outbox(registry.outboxTypesOf(name))
                    .plus(backlogs.copies().getOrDefault(name, Backlog.NONE));
            SubscriptionInfo.Builder info = SubscriptionInfo.builder()
                    .name(name)
                    .rebuildable(engine.rebuildable().contains(name))
                    .progress(registry.find(name)
                            .map(SubscriptionState::backfill)
                            .map(Roster::progressOf)
                            .orElse(null))
                    .pending(backlog.pending())
                    .failed(backlog.failed())
                    .copied(engine.copied().getOrDefault(name, 0L))
                    .rateLimit(engine.rateLimits().get(name))
                    .oldestPending(Duration.ofSeconds(backlog.oldestPendingSeconds()))
                    .listenerIds(registry.listenersIn(name)
                            .filter(RegisteredListener::isCurrent)
                            .map(RegisteredListener::id)
                            .filter(id -> !id.equals(Registration.ANY))
                            .sorted()
                            .toList());
            registry.find(name).ifPresent(state -> info.paused(state.paused()).lastSeen(state.lastSeen()));
            all.add(info.build());
        }
        return List.copyOf(all);
    }

    private static SubscriptionInfo.Progress progressOf(Backfill backfill) {

        return new SubscriptionInfo.Progress(backfill.stage(), backfill.since(), backfill.queued(), backfill.percent());
    }
}
