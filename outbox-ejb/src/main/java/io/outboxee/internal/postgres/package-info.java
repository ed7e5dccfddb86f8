/** Wakes other nodes through PostgreSQL's NOTIFY and LISTEN. */
@NullMarked
package io.outboxee.internal.postgres;

import org.jspecify.annotations.NullMarked;
