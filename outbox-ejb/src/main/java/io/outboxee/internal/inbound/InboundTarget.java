package io.outboxee.internal.inbound;

import io.outboxee.internal.store.InboundStore;

/**
 * Where a source's messages go.
 *
 * @param subscriber what the inbox knows the source by
 */
public record InboundTarget(String subscriber, MessageReader reader, InboundStore store, InboundObserver observer) {}
