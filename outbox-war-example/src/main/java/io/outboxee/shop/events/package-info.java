/** What orders and stock tell each other. Neither knows more of the other than this. */
@NullMarked
package io.outboxee.shop.events;

import org.jspecify.annotations.NullMarked;
