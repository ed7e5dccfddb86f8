package io.outboxee.internal.store;

import java.util.Set;

/**
 * Rows of one key that this node has delivered, but may not have settled yet. This node may claim the key's next rows
 * without waiting for that write.
 *
 * @param token the claim that holds them; none of its calls on this key is in progress
 */
public record DeliveredRun(String token, Set<Long> ids) {}
