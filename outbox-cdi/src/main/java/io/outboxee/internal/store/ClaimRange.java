package io.outboxee.internal.store;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a claim starts to look. A queue may look at more.
 *
 * @param after fresh rows with a higher id; zero for all of them
 * @param withDue whether to look at due rows too
 * @param dueSince of those, the ones that fell due at this time or later; null for all
 */
public record ClaimRange(
        long after, boolean withDue, @Nullable Instant dueSince) {

    public static final ClaimRange ALL = new ClaimRange(0, true, null);

    public static ClaimRange freshAfter(long id) {
        return new ClaimRange(id, false, null);
    }
}
