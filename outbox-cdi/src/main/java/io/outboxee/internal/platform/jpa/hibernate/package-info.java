/** The only classes that need Hibernate, which alone loads them. */
@NullMarked
package io.outboxee.internal.platform.jpa.hibernate;

import org.jspecify.annotations.NullMarked;
