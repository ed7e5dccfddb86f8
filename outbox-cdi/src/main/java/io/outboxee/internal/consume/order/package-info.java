/** Whose turn it is: the one algorithm that claims and settles rows, over either store. */
@NullMarked
package io.outboxee.internal.consume.order;

import org.jspecify.annotations.NullMarked;
