package io.outboxee.internal.consume.order;

import io.outboxee.internal.store.ClaimRange;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far a claim got in its {@link ClaimRange}.
 *
 * @param lastFresh the id up to which it has dealt with the fresh rows that it saw; zero if it saw none
 * @param firstDue when the earliest due row that it saw fell due; null if it saw none
 * @param clean whether it saw only fresh rows, and dealt with them all
 * @param known false if rows may have become claimable anywhere
 */
public record Frontier(long lastFresh, @Nullable Instant firstDue, boolean clean, boolean known) {

    public static final Frontier UNKNOWN = new Frontier(0, null, false, false);
}
