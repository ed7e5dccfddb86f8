/** The RabbitMQ adapter; loaded only where it is chosen, as its client is optional. */
@NullMarked
package io.outboxee.internal.broker.rabbitmq;

import org.jspecify.annotations.NullMarked;
