package io.outboxee.internal.write.inbox;

import org.jspecify.annotations.Nullable;

/**
 * An event that an inbox is asked about.
 *
 * @param identity null if only its id is known, which then decides alone
 * @param outboxId its row, if it has one yet
 */
public record Sighting(
        String eventId,
        @Nullable Identity identity,
        @Nullable Long outboxId) {

    public static Sighting ofId(String eventId) {
        return new Sighting(eventId, null, null);
    }
}
