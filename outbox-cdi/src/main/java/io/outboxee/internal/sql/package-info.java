/** The outbox and inbox tables, on plain JDBC. */
@NullMarked
package io.outboxee.internal.sql;

import org.jspecify.annotations.NullMarked;
