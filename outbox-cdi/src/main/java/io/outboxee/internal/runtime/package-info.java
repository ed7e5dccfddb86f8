/** What a running outbox consists of, and the seams between its parts. */
@NullMarked
package io.outboxee.internal.runtime;

import org.jspecify.annotations.NullMarked;
