package io.outboxee.internal.consume;

import io.outboxee.EventEnvelope;
import java.util.List;

/**
 * What a subscriber is given for one call.
 *
 * @param origins one for each event, in the same order
 */
public record Invocation(List<EventEnvelope> events, List<Origin> origins, CommitGuard guard) {

    /**
     * What only its row knows about an event.
     *
     * @param outboxId the id of its row in the outbox, also when a subscription's copy is delivered
     * @param ambiguityAccepted whether an operator has replayed it after it failed as an {@link AmbiguousEvent}
     */
    public record Origin(long outboxId, boolean ambiguityAccepted) {}
}
