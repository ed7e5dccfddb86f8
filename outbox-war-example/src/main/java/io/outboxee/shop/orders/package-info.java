/** Takes orders, and follows what becomes of them. */
@NullMarked
package io.outboxee.shop.orders;

import org.jspecify.annotations.NullMarked;
