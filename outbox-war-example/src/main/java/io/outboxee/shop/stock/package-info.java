/** Keeps the stock, and reserves it for orders. */
@NullMarked
package io.outboxee.shop.stock;

import org.jspecify.annotations.NullMarked;
