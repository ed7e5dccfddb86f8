package io.outboxee.internal.store.admin;

import io.outboxee.internal.row.Status;
import org.jspecify.annotations.Nullable;

/**
 * The number of events whose copies have a given worst status.
 *
 * @param inOutbox the status of their outbox rows; null if those are gone
 */
public record CopiedEvents(Status worst, @Nullable Status inOutbox, long count) {}
