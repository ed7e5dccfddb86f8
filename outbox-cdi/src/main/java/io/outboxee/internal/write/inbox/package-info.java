/** Tells a repeat from another event with the same id, whatever keeps the entries. */
@NullMarked
package io.outboxee.internal.write.inbox;

import org.jspecify.annotations.NullMarked;
