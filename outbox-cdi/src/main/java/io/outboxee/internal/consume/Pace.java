package io.outboxee.internal.consume;

import io.outboxee.internal.config.EngineSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the subscriptions that share outbox rows from waiting for each other. Claims are sized so that those of about the
 * fastest one's speed finish well inside a row's time. One that is far slower gets copies at once, so that nobody waits
 * to find that out again for each row.
 */
final class Pace {
    /** How long one subscription can hold up the others. With the tick that notices it, it is a quarter of a second. */
    static final Duration ROW_TIME = Duration.ofMillis(200);

    private static final double WORK_PER_CLAIM_MILLIS = 40;
    private static final int FAR_SLOWER = 4;

    /** The rough cost of copying a row. A subscription that handles a row faster than this never counts as slow. */
    private static final double COPY_MILLIS = 0.2;

    private final EngineSettings defaults;
    private int claimLimit;
    private int lowWater;
    private @Nullable Instant backlogSince;

    Pace(EngineSettings defaults) {
        this.defaults = defaults;
        claimLimit = defaults.batchSize();
        lowWater = claimLimit / 2;
    }

    /** How many rows may still be undecided when the next claim begins: half of a claim's time in calls. */
    int lowWater() {
        return lowWater;
    }

    int claimLimit() {
        return claimLimit;
    }

    /**
     * Chooses the subscriptions that are called for a claim's rows, and sizes the next claim.
     *
     * @param wanted how many of the rows each subscription wants, for all that could be called
     * @param runs how many of the rows can be in calls at the same time
     */
    Set<String> choose(Map<SubscriptionScheduler, Integer> wanted, int rows, int runs, boolean backlog, Instant now) {
        backlogSince = backlog ? Objects.requireNonNullElse(backlogSince, now) : null;
        boolean lastingBacklog = backlogSince != null && !now.isBefore(backlogSince.plus(ROW_TIME));
        ToDoubleFunction<SubscriptionScheduler> millisPerRow =
                each -> each.millisFor(wanted.getOrDefault(each, 0), runs) / rows;
        double fastest =
                wanted.keySet().stream().mapToDouble(millisPerRow).min().orElse(0);
        double slowestPeer = 0;
        Set<String> called = new HashSet<>();
        for (Map.Entry<SubscriptionScheduler, Integer> each : wanted.entrySet()) {
            SubscriptionScheduler subscription = each.getKey();
            double own = millisPerRow.applyAsDouble(subscription);
            boolean keepsUp = own <= Math.max(COPY_MILLIS, FAR_SLOWER * fastest)
                    && subscription.millisFor(1, 1) <= ROW_TIME.toMillis() / 2.0;
            boolean inTime = subscription.millisFor(
                            each.getValue() + subscription.pool.waitingRows(), runs + subscription.pool.queued())
                    <= ROW_TIME.toMillis();
            if (inTime && (keepsUp || !lastingBacklog)) {
                called.add(subscription.name);
            }
            slowestPeer = keepsUp ? Math.max(slowestPeer, own) : slowestPeer;
        }
        // A short claim says little about speed, so the limit only grows from one that was full.
        int largest = Math.min(
                defaults.largestClaim(), backlog ? 2 * claimLimit : Math.max(claimLimit, defaults.batchSize()));
        double rowsInTime = Math.max(defaults.concurrency(), WORK_PER_CLAIM_MILLIS / slowestPeer);
        claimLimit = (int) Math.min(largest, rowsInTime);
        // Before any call has been timed, the rows seem to take no time at all.
        lowWater = slowestPeer == 0 ? claimLimit / 2 : (int) Math.min(claimLimit, rowsInTime / 2);
        return called;
    }
}
