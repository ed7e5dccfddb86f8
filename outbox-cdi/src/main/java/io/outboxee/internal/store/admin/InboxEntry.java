package io.outboxee.internal.store.admin;

import java.time.Instant;

/**
 * One row of the inbox, as retention sees it.
 *
 * @param key the event's id, or a hash where another event has taken that
 */
public record InboxEntry(String subscriber, String key, String eventId, Instant madeAt) {}
