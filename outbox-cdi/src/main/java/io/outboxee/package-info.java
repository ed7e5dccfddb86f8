/**
 * A transactional outbox: an event is stored if and only if the transaction that fired it commits, and then reaches
 * every subscriber at least once.
 *
 * <p>Fire a {@link io.outboxee.DomainEvent} as any CDI event, and receive it in an {@link io.outboxee.EventListener}.
 * Packages named {@code internal} are not part of the API.
 */
@NullMarked
package io.outboxee;

import org.jspecify.annotations.NullMarked;
