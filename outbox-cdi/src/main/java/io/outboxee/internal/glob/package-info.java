/** Shell patterns over event types. */
@NullMarked
package io.outboxee.internal.glob;

import org.jspecify.annotations.NullMarked;
