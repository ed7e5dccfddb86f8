/** The HTTP routes. */
@NullMarked
package io.outboxee.shop.web;

import org.jspecify.annotations.NullMarked;
