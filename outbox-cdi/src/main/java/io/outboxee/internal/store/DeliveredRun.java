package io.outboxee.internal.store;

import java.util.Set;

/**
 * Rows of one key that this node has delivered, and whose acknowledgement may still be on its way. The key's next run
 * need not wait for that.
 *
 * @param token the claim that holds them; none of its calls on this key is in progress
 */
public record DeliveredRun(String token, Set<Long> ids) {}
