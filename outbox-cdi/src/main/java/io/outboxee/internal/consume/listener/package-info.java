/** What all listeners share: context propagation, deduplication, and the handling of exceptions. */
@NullMarked
package io.outboxee.internal.consume.listener;

import org.jspecify.annotations.NullMarked;
