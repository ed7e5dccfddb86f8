package io.outboxee.internal.store;

import java.time.Instant;
import java.util.Map;

/**
 * What one claim asks for.
 *
 * @param token goes into {@code claimed_by}; no other claim ever has it
 * @param limit the most rows to lease
 * @param dueShare how many of them go to due rows, when fresh rows could fill the claim too
 * @param window how many rows of either kind to look at
 *
 * @param range where to look
 * @param finished by key, the runs that it may continue
 */
public record ClaimRequest(
        String token,
        int limit,
        int dueShare,
        int window,
        Instant now,
        Instant until,
        ClaimRange range,
        Map<String, DeliveredRun> finished) {}
