/** Borrows connections from a pool, and puts a time limit on all work with them. */
@NullMarked
package io.outboxee.internal.store.jdbc.connection;

import org.jspecify.annotations.NullMarked;
