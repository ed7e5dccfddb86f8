package io.outboxee.internal.store.admin;

import io.outboxee.internal.row.Status;
import org.jspecify.annotations.Nullable;

/**
 * How many events have copies in one worst state.
 *
 * @param inOutbox the status of their outbox rows; null if those are gone
 */
public record CopiedEvents(Status worst, @Nullable Status inOutbox, long count) {}
