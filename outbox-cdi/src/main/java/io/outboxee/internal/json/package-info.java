/** Payloads as JSON, including the forms that PHP writes. */
@NullMarked
package io.outboxee.internal.json;

import org.jspecify.annotations.NullMarked;
