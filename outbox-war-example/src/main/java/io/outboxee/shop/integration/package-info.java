/** What the shop tells other systems. */
@NullMarked
package io.outboxee.shop.integration;

import org.jspecify.annotations.NullMarked;
