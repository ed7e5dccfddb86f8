/** What the broker adapters share: message formats, time limits, and telling a refusal from an outage. */
@NullMarked
package io.outboxee.internal.broker;

import org.jspecify.annotations.NullMarked;
