/** Reads MicroProfile Config once, into one checked record. */
@NullMarked
package io.outboxee.internal.config;

import org.jspecify.annotations.NullMarked;
