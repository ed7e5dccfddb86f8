/** A row, its note, and what its columns mean. Immutable values, with no SQL and no threads. */
@NullMarked
package io.outboxee.internal.row;

import org.jspecify.annotations.NullMarked;
