package io.outboxee.internal.row;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A row to insert into the deliveries table. It copies an event for the listeners that its note names.
 *
 * @param sourceId the row's id in its own table
 * @param state the copy's initial state. Null attempts mean zero. A copy that has attempts or has failed takes the
 *     source row's error, unless the state has one.
 * @param token if set, the copy is leased under it until the state's due time
 */
public record Copy(
        long sourceId, String queue, Change state, @Nullable String token) {

    /** The token of a lease that has run out already, so that the next claim tries the copy alone. */
    public static final String OF_A_DEAD_NODE = "taken-over";

    /** A copy that nobody has tried yet. */
    public Copy(long sourceId, String queue, DeliveryNote note) {
        this(sourceId, queue, Change.HAND_BACK.withNote(note), null);
    }

    public DeliveryNote note() {
        return Objects.requireNonNull(state.note());
    }

    public int attempts() {
        return Objects.requireNonNullElse(state.attempts(), 0);
    }

    public boolean takesError() {
        return state.error() == null && (attempts() > 0 || state.status() == Status.FAILED);
    }
}
