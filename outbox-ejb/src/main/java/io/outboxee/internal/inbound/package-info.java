/** Turns a broker's messages into rows, whatever the broker. */
@NullMarked
package io.outboxee.internal.inbound;

import org.jspecify.annotations.NullMarked;
