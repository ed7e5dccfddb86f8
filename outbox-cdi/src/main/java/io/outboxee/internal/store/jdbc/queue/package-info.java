/** The plain operations on rows that wait for delivery, in SQL. */
@NullMarked
package io.outboxee.internal.store.jdbc.queue;

import org.jspecify.annotations.NullMarked;
