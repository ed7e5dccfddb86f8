package io.outboxee.internal.broker.jms;

import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.config.InboundConfig;
import jakarta.jms.ConnectionFactory;
import jakarta.transaction.UserTransaction;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.jspecify.annotations.Nullable;

/** Receives through an Artemis client that the application brings. Its threads are the factory's, and end with it. */
public final class ArtemisSource extends JmsSource {

    private final BrokerSettings settings;
    private @Nullable ActiveMQConnectionFactory factory;

    public ArtemisSource(InboundConfig config, BrokerSettings settings, UserTransaction jta) {
        super(config, jta);
        this.settings = settings;
        // Now, so that a bad URL stops the deployment. A factory has no threads until it connects.
        factory = ArtemisDownstream.factory(settings);
    }

    @Override
    ConnectionFactory factory() {
        if (factory == null) {
            factory = ArtemisDownstream.factory(settings);
        }
        return factory;
    }

    @Override
    public void close() throws Exception {
        try (ActiveMQConnectionFactory unused = factory) {
            factory = null;
            super.close();
        }
    }
}
