/** Registers and removes listeners, and backfills subscriptions. No threads and no SQL. */
@NullMarked
package io.outboxee.internal.subscription;

import org.jspecify.annotations.NullMarked;
