/** The names that an event class is stored under. */
@NullMarked
package io.outboxee.internal.naming;

import org.jspecify.annotations.NullMarked;
