/** The provider that needs no table and keeps nothing over a restart. */
@NullMarked
package io.outboxee.internal.memory;

import org.jspecify.annotations.NullMarked;
