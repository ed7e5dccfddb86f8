/** Runs Payara Micro and WildFly as real processes, set up by the files in {@code server-config}. */
@NullMarked
package io.outboxee.servers;

import org.jspecify.annotations.NullMarked;
