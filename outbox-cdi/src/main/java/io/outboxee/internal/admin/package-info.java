/** What an operator does to an outbox: search, replay, discard and purge. */
@NullMarked
package io.outboxee.internal.admin;

import org.jspecify.annotations.NullMarked;
