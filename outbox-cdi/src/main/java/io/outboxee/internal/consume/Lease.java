package io.outboxee.internal.consume;

import java.time.Instant;

/**
 * A claim's hold on a row.
 *
 * @param token unique to the claim
 */
public record Lease(String token, Instant until) {
    public boolean holdsAt(Instant time) {
        return time.isBefore(until);
    }

    public Lease renewed(Instant end) {
        return new Lease(token, end);
    }

    public Lease lost() {
        return new Lease(token, Instant.MIN);
    }
}
