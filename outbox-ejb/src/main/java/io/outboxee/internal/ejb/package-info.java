/** The session beans that start and stop the outbox and lend it transactions. */
@NullMarked
package io.outboxee.internal.ejb;

import org.jspecify.annotations.NullMarked;
