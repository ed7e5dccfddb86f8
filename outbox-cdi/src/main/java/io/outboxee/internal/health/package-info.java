/** The readiness check. */
@NullMarked
package io.outboxee.internal.health;

import org.jspecify.annotations.NullMarked;
