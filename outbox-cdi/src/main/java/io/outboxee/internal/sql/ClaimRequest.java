package io.outboxee.internal.sql;

import java.time.Instant;

/**
 * What one claim asks for.
 *
 * @param token goes into {@code claimed_by}; no other claim ever has it
 * @param limit the most rows to lease
 * @param dueShare how many of them go to due rows, when fresh rows could fill the claim too
 * @param window how many rows of either kind to look at
 * @param blockOnFailure whether a failed row holds back its key
 */
public record ClaimRequest(
        String token, int limit, int dueShare, int window, Instant now, Instant until, boolean blockOnFailure) {}
