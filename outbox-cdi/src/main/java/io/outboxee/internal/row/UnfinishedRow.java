package io.outboxee.internal.row;

import java.time.Instant;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * The columns of an unfinished row that a claim needs to order the rows of a key.
 *
 * @param outboxId its own id or, for a copy, that of the outbox row
 * @param held whether some claim has it, or had it until its lease ran out
 * @param adopted false for a row as LaraFly wrote it, whose key is still in its headers alone
 */
public record UnfinishedRow(
        long id,
        long outboxId,
        @Nullable String key,
        boolean failed,
        boolean held,
        @Nullable Instant until,
        int attempts,
        boolean adopted) {

    /** The order in which a key's rows are delivered. Copies may be made in any order, so their own ids only break ties. */
    public static final Comparator<UnfinishedRow> IN_TURN =
            Comparator.comparingLong(UnfinishedRow::outboxId).thenComparingLong(UnfinishedRow::id);

    public boolean isFresh() {
        return !failed && until == null;
    }

    public boolean isParkedBehindKey() {
        return !failed && Parking.BEHIND_KEY.equals(until);
    }
}
