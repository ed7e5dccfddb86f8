package io.outboxee.internal.engine;

import io.outboxee.internal.config.EngineSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Lets a claim grow past a batch to what the node gets through in a twentieth of a second. Quick listeners then share
 * each commit among more rows, and slow ones still leave a backlog to other nodes.
 */
final class ClaimSize {

    private static final Duration WORK_PER_CLAIM = Duration.ofMillis(50);

    private Instant since = Instant.EPOCH;
    private long decidedThen;
    private long wanted;
    private final Map<String, Integer> extraByToken = new HashMap<>();
    private int extraInClaims;

    /**
     * The limit of a claim that begins now. {@link #ended} must follow.
     *
     * @param decided how many rows the node has ever decided
     * @param room how many more it may hold before claims stop
     */
    int begin(String token, EngineSettings settings, long decided, int room, Instant now) {
        Duration passed = Duration.between(since, now);
        if (passed.isNegative() || passed.compareTo(WORK_PER_CLAIM) >= 0) {
            wanted = passed.isNegative() ? 0 : (decided - decidedThen) * WORK_PER_CLAIM.toMillis() / passed.toMillis();
            since = now;
            decidedThen = decided;
        }
        long most = Math.min(wanted, settings.largestClaim());
        int extra = (int) Math.max(0, Math.min(most - settings.batchSize(), room - extraInClaims));
        extraInClaims += extra;
        extraByToken.put(token, extra);
        return settings.batchSize() + extra;
    }

    void ended(String token) {
        extraInClaims -= Objects.requireNonNullElse(extraByToken.remove(token), 0);
    }

    /** Whether any of the room is left beside what claims under way may bring. */
    boolean leaves(int room) {
        return room > extraInClaims;
    }
}
