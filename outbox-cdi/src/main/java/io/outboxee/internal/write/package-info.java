/** Stores fired events with the caller's transaction. */
@NullMarked
package io.outboxee.internal.write;

import org.jspecify.annotations.NullMarked;
