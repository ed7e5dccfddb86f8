/** Checks listener methods and calls them. */
@NullMarked
package io.outboxee.internal.listen;

import org.jspecify.annotations.NullMarked;
