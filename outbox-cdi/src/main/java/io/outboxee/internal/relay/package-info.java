/** Hands events to a downstream, as a subscription of its own. */
@NullMarked
package io.outboxee.internal.relay;

import org.jspecify.annotations.NullMarked;
