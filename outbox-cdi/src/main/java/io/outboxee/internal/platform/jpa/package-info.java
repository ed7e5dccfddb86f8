/** Learns from the JPA provider what it saves, and which connection it holds. JPA itself has no way to ask. */
@NullMarked
package io.outboxee.internal.platform.jpa;

import org.jspecify.annotations.NullMarked;
