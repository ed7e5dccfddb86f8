package io.outboxee.internal.broker.rabbitmq;

import com.rabbitmq.client.ConnectionFactory;
import io.outboxee.internal.broker.BrokerConnection;
import io.outboxee.internal.broker.BrokerDownstream;
import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.config.ConfigException;
import io.outboxee.internal.config.Key;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;

/** Sends each event to the exchange and routing key that its destination names. */
public final class RabbitDownstream extends BrokerDownstream {

    private final ConnectionFactory factory;
    private final String exchange;

    public RabbitDownstream(BrokerSettings settings) {
        super(settings);
        factory = factory(settings);
        exchange = settings.text(Key.RABBITMQ_EXCHANGE).orElse("firefly.events");
    }

    @Override
    protected BrokerConnection newConnection() {
        return new RabbitConnection(factory.clone(), exchange);
    }

    static ConnectionFactory factory(BrokerSettings settings) {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(settings.text(Key.RABBITMQ_HOST).orElse("127.0.0.1"));
        settings.keys().get(Key.RABBITMQ_PORT).ifPresent(port -> factory.setPort(port.integer(1, 65_535)));
        settings.text(Key.RABBITMQ_USER).ifPresent(factory::setUsername);
        settings.text(Key.RABBITMQ_PASSWORD).ifPresent(factory::setPassword);
        settings.text(Key.RABBITMQ_VHOST).ifPresent(factory::setVirtualHost);
        factory.setConnectionTimeout(settings.stepMillis());
        factory.setHandshakeTimeout(2 * settings.stepMillis());
        // The relay's probe reconnects. The client's own recovery would lose track of the confirms.
        factory.setAutomaticRecoveryEnabled(false);
        settings.text(Key.RABBITMQ_URI).ifPresent(uri -> applyUri(factory, uri));
        return factory;
    }

    // The causes are dropped because they quote the URI, password and all.
    @SuppressWarnings("UnusedException")
    private static void applyUri(ConnectionFactory factory, String text) {
        try {
            // Without this check the client takes an address that it cannot parse for its default one.
            URI uri = new URI(text).parseServerAuthority();
            if (uri.getScheme() == null || uri.getHost() == null) {
                throw new URISyntaxException("", "no scheme or host");
            }
            if (uri.getScheme().equalsIgnoreCase("amqps")) {
                factory.useSslProtocol(SSLContext.getDefault());
                factory.enableHostnameVerification();
            }
            String vhost = factory.getVirtualHost();
            factory.setUri(uri);
            if (factory.getVirtualHost().isEmpty()) {
                factory.setVirtualHost(vhost);
            }
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw new ConfigException(Key.RABBITMQ_URI + " must look like amqp[s]://user:password@host:port/vhost, with"
                    + " special characters percent-encoded and no underscore in the host");
        } catch (GeneralSecurityException e) {
            throw new ConfigException(Key.RABBITMQ_URI + " asks for TLS, but the JVM's default context fails: " + e, e);
        }
    }
}
