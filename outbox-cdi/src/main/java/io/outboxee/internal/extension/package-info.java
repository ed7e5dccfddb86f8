/** The portable extension, which finds and checks what the application declares. */
@NullMarked
package io.outboxee.internal.extension;

import org.jspecify.annotations.NullMarked;
