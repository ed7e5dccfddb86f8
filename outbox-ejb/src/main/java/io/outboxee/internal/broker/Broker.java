package io.outboxee.internal.broker;

import io.outboxee.internal.broker.jms.ArtemisDownstream;
import io.outboxee.internal.broker.jms.ArtemisSource;
import io.outboxee.internal.broker.jms.JmsDownstream;
import io.outboxee.internal.broker.jms.JmsSource;
import io.outboxee.internal.broker.kafka.KafkaDownstream;
import io.outboxee.internal.broker.kafka.KafkaSource;
import io.outboxee.internal.broker.rabbitmq.RabbitDownstream;
import io.outboxee.internal.broker.rabbitmq.RabbitSource;
import io.outboxee.internal.config.ConfigException;
import io.outboxee.internal.config.InboundConfig;
import io.outboxee.internal.config.Key;
import io.outboxee.internal.inbound.InboundSource;
import jakarta.transaction.UserTransaction;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/** The brokers that have an adapter. */
public enum Broker {
    KAFKA("org.apache.kafka.clients.producer.KafkaProducer", "org.apache.kafka:kafka-clients"),
    RABBITMQ("com.rabbitmq.client.ConnectionFactory", "com.rabbitmq:amqp-client"),
    JMS("jakarta.jms.ConnectionFactory", "a Jakarta Messaging provider"),
    ARTEMIS(
            "org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory",
            "org.apache.artemis:artemis-jakarta-client");

    private final String clientClass;
    private final String client;

    Broker(String clientClass, String client) {
        this.clientClass = clientClass;
        this.client = client;
    }

    /** Whatever the letter case and punctuation. */
    public static Optional<Broker> named(String name) {
        String letters = name.replaceAll("[-_ ]", "");
        return Arrays.stream(values())
                .filter(broker -> broker.name().equalsIgnoreCase(letters))
                .findAny();
    }

    /** Checks the config and connects to nothing, so it works while the broker is down. */
    public BrokerDownstream adapter(BrokerSettings settings) {
        return withClient(Key.RELAY_DOWNSTREAM.toString(), () -> switch (this) {
            case KAFKA -> new KafkaDownstream(settings);
            case RABBITMQ -> new RabbitDownstream(settings);
            case JMS -> new JmsDownstream(settings);
            case ARTEMIS -> new ArtemisDownstream(settings);
        });
    }

    /** The same for receiving. */
    public InboundSource source(InboundConfig config, BrokerSettings settings, UserTransaction jta) {
        return withClient(config.provider().name(), () -> switch (this) {
            case KAFKA -> new KafkaSource(config, settings);
            case RABBITMQ -> new RabbitSource(config, settings);
            case JMS -> JmsSource.of(config, settings, jta);
            case ARTEMIS -> new ArtemisSource(config, settings, jta);
        });
    }

    private <T> T withClient(String key, Supplier<T> make) {
        try {
            Class.forName(clientClass, false, Broker.class.getClassLoader());
            return make.get();
        } catch (ClassNotFoundException | NoClassDefFoundError missing) {
            throw new ConfigException(
                    key + " is " + this + ", but its client is missing. Add " + client
                            + " to the application, with its own dependencies",
                    missing);
        }
    }

    /** As written in config. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
