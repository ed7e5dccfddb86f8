/** The operator's web page and its JSON API. */
@NullMarked
package io.outboxee.internal.console;

import org.jspecify.annotations.NullMarked;
