package io.outboxee.internal.config;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How one subscription is consumed.
 *
 * @param timeout when a call is interrupted; null for never
 * @param enabled whether this node consumes it
 * @param largestClaim how far a claim may grow past a batch
 * @param nodeTimeout for how long this node may be silent before others take over its rows; never, if the lease is no longer
 * @param rateLimit null for none
 */
public record EngineSettings(
        int batchSize,
        int concurrency,
        int maxAttempts,
        Duration lease,
        Duration pollInterval,
        Duration backoff,
        Duration maxBackoff,
        boolean blockOnFailure,
        @Nullable Duration timeout,
        Duration stallAfter,
        boolean enabled,
        int largestClaim,
        Duration nodeTimeout,
        @Nullable RateLimit rateLimit) {
    static final int DAY_IN_SECONDS = 86_400;
    private static final int DAY_IN_MILLIS = DAY_IN_SECONDS * 1000;

    private enum OnFailure {
        BLOCK,
        CONTINUE
    }

    static EngineSettings read(Function<Key, Optional<Setting>> keys) {
        // Where only one of the two is set, the other's default gives way.
        Optional<Integer> ceiling = integer(keys, Key.MAX_BACKOFF_MS, 0, DAY_IN_MILLIS);
        int backoff = integer(keys, Key.BACKOFF_MS, 0, DAY_IN_MILLIS).orElse(Math.min(5000, ceiling.orElse(5000)));
        int maxBackoff = ceiling.orElse(Math.max(300_000, backoff));
        if (maxBackoff < backoff) {
            throw new ConfigException(
                    keys.apply(Key.MAX_BACKOFF_MS).orElseThrow().name() + " is " + maxBackoff
                            + ", but must be at least "
                            + keys.apply(Key.BACKOFF_MS).orElseThrow().name() + ", which is " + backoff);
        }
        Optional<Integer> batchSize = integer(keys, Key.BATCH_SIZE, 1, 1000);
        Optional<RateLimit> rateLimit = keys.apply(Key.RATE_LIMIT).map(set -> set.parse(RateLimit::parse));
        // Claimed rows stay leased while they wait for the limit, so a claim takes no more than one period lets
        // through.
        int perPeriod = rateLimit.map(RateLimit::events).orElse(Integer.MAX_VALUE);
        return new EngineSettings(
                Math.min(perPeriod, batchSize.orElse(100)),
                integer(keys, Key.CONCURRENCY, 1, 1000).orElse(4),
                integer(keys, Key.MAX_ATTEMPTS, 1, Integer.MAX_VALUE).orElse(3),
                Duration.ofSeconds(
                        integer(keys, Key.LEASE_SECONDS, 1, DAY_IN_SECONDS).orElse(300)),
                Duration.ofMillis(
                        integer(keys, Key.POLL_INTERVAL_MS, 10, DAY_IN_MILLIS).orElse(500)),
                Duration.ofMillis(backoff),
                Duration.ofMillis(maxBackoff),
                keys.apply(Key.ON_FAILURE)
                                .map(set -> set.choice(OnFailure.class))
                                .orElse(OnFailure.BLOCK)
                        == OnFailure.BLOCK,
                integer(keys, Key.TIMEOUT_MS, 1, DAY_IN_MILLIS)
                        .map(Duration::ofMillis)
                        .orElse(null),
                Duration.ofSeconds(integer(keys, Key.STALL_AFTER_SECONDS, 1, DAY_IN_SECONDS)
                        .orElse(30)),
                keys.apply(Key.CONSUMER_ENABLED).map(Setting::flag).orElse(true),
                Math.min(perPeriod, batchSize.orElse(500)),
                Duration.ofSeconds(integer(keys, Key.NODE_TIMEOUT_SECONDS, 6, DAY_IN_SECONDS)
                        .orElse(30)),
                rateLimit.orElse(null));
    }

    /** For a node that consumes whatever the config says. */
    public EngineSettings enabledWith(Duration poll) {
        return new EngineSettings(
                batchSize,
                concurrency,
                maxAttempts,
                lease,
                poll,
                backoff,
                maxBackoff,
                blockOnFailure,
                timeout,
                stallAfter,
                true,
                largestClaim,
                nodeTimeout,
                rateLimit);
    }

    private static Optional<Integer> integer(Function<Key, Optional<Setting>> keys, Key key, int min, int max) {
        return keys.apply(key).map(setting -> setting.integer(min, max));
    }
}
