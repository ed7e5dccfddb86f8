package io.outboxee.internal.subscription.registry;

import java.util.Set;

/**
 * The subscriptions, and where there is work, at one poll.
 *
 * @param pending the queues that have pending rows, {@link Registry#OUTBOX} among them
 */
public record Survey(Registry registry, Set<String> pending) {}
