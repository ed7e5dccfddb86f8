/** The subscriptions and their listeners, as they are stored. Immutable values. */
@NullMarked
package io.outboxee.internal.subscription.registry;

import org.jspecify.annotations.NullMarked;
