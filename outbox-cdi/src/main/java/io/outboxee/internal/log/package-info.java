/** Keeps users' text harmless, and payloads out, in what is logged. */
@NullMarked
package io.outboxee.internal.log;

import org.jspecify.annotations.NullMarked;
