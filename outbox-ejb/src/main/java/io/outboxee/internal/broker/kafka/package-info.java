/** The Kafka adapter; loaded only where it is chosen, as its client is optional. */
@NullMarked
package io.outboxee.internal.broker.kafka;

import org.jspecify.annotations.NullMarked;
