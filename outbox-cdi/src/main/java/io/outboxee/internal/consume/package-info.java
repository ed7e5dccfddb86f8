/** Claims rows, delivers them and settles them. Plain Java, driven by a clock and an executor. */
@NullMarked
package io.outboxee.internal.consume;

import org.jspecify.annotations.NullMarked;
