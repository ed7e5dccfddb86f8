package io.outboxee.internal.consume;

import io.outboxee.internal.config.EngineSettings;
import java.time.Duration;
import java.time.Instant;

/**
 * Lets a claim grow past a batch to what the node gets through in a twentieth of a second. Quick listeners then share
 * each commit among more rows, and slow ones still leave a backlog to other nodes.
 */
final class ClaimSize {
    private static final Duration WORK_PER_CLAIM = Duration.ofMillis(50);

    private Instant since = Instant.EPOCH;
    private long decidedThen;
    private long wanted;

    /** How many rows may still wait for workers when the next claim begins, so that it ends before they run dry. */
    int lowWater(EngineSettings settings) {
        return (int) Math.max(settings.batchSize() / 2, Math.min(wanted / 2, settings.largestClaim()));
    }

    /** The limit of a claim for which there is room. */
    int limit(EngineSettings settings) {
        return (int) Math.max(settings.batchSize(), Math.min(wanted, settings.largestClaim()));
    }

    /**
     * The limit of a claim that begins now.
     *
     * @param decided how many rows the node has ever decided
     * @param room how many more it may hold before claims stop
     */
    int next(EngineSettings settings, long decided, int room, Instant now) {
        Duration passed = Duration.between(since, now);
        if (passed.isNegative() || passed.compareTo(WORK_PER_CLAIM) >= 0) {
            wanted = passed.isNegative() ? 0 : (decided - decidedThen) * WORK_PER_CLAIM.toMillis() / passed.toMillis();
            since = now;
            decidedThen = decided;
        }
        return Math.min(limit(settings), settings.batchSize() + Math.max(0, room));
    }
}
