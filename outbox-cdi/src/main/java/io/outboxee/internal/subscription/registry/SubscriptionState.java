package io.outboxee.internal.subscription.registry;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A subscription, as all nodes know it.
 *
 * @param owner the {@code default-subscription} of the application that has it
 * @param lastSeen when a node last consumed it
 * @param backfill the one under way
 * @param revision counts the changes of its owner, registrations and {@code lastSeen}
 */
public record SubscriptionState(
        String name,
        String owner,
        List<Registration> registrations,
        @Nullable Instant lastSeen,
        boolean paused,
        @Nullable Backfill backfill,
        long revision) {
    public static SubscriptionState unregistered(String name, String owner) {
        return new SubscriptionState(name, owner, List.of(), null, false, null, 0);
    }

    /** Whether no node may claim its rows. */
    public boolean isHeld() {
        return paused || backfill != null;
    }

    public SubscriptionState withRegistrations(List<Registration> changed) {
        return new SubscriptionState(name, owner, List.copyOf(changed), lastSeen, paused, backfill, revision);
    }

    public SubscriptionState seenBy(String application, @Nullable Instant consumedAt) {
        return new SubscriptionState(
                name,
                application,
                registrations,
                consumedAt == null ? lastSeen : consumedAt,
                paused,
                backfill,
                revision);
    }

    public SubscriptionState withHolds(boolean nowPaused, @Nullable Backfill running) {
        return new SubscriptionState(name, owner, registrations, lastSeen, nowPaused, running, revision);
    }
}
