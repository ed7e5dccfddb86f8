/** The JMS adapter, on a server's connection factory or on the optional Artemis client. */
@NullMarked
package io.outboxee.internal.broker.jms;

import org.jspecify.annotations.NullMarked;
