/** Claims and settles rows in the order of their keys, with one algorithm for both stores. */
@NullMarked
package io.outboxee.internal.consume.order;

import org.jspecify.annotations.NullMarked;
