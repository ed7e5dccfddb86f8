/** From firing an event to the insert of its row; scheduling and cancelling. */
@NullMarked
package io.outboxee.internal.write;

import org.jspecify.annotations.NullMarked;
