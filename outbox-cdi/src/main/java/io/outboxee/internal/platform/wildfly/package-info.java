/** Where WildFly differs from the other servers. */
@NullMarked
package io.outboxee.internal.platform.wildfly;

import org.jspecify.annotations.NullMarked;
