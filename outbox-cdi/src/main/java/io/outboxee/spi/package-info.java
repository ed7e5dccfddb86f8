/** What an application implements, as CDI beans, to extend the outbox. */
@NullMarked
package io.outboxee.spi;

import org.jspecify.annotations.NullMarked;
