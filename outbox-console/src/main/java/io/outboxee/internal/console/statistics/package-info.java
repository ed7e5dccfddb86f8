/** What each node has done in the last hour, and how the nodes tell each other. Only the console shows it. */
@NullMarked
package io.outboxee.internal.console.statistics;

import org.jspecify.annotations.NullMarked;
