package io.outboxee.internal.broker.kafka;

import static org.apache.kafka.clients.producer.ProducerConfig.ACKS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.BATCH_SIZE_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.BOOTSTRAP_SERVERS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.LINGER_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.MAX_BLOCK_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.TRANSACTIONAL_ID_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG;
import static org.apache.kafka.common.config.SaslConfigs.SASL_JAAS_CONFIG;
import static org.apache.kafka.common.config.SslConfigs.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM_CONFIG;

import io.outboxee.internal.broker.BrokerSettings;
import io.outboxee.internal.config.ConfigException;
import io.outboxee.internal.config.Key;
import io.outboxee.internal.config.Setting;
import io.outboxee.internal.config.Settings;
import io.outboxee.internal.log.LogText;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.serialization.StringSerializer;

/** The producer's settings: ours beneath the application's, checked at deployment. */
final class ProducerProperties {

    private static final String PREFIX = "firefly.eda.kafka.producer.";
    private static final Pattern ADDRESS = Pattern.compile("\\S+:\\d{1,5}");

    private ProducerProperties() {}

    static Map<String, Object> from(BrokerSettings settings) {
        Map<String, Object> properties = givenProperties(settings);
        for (String ours :
                List.of(KEY_SERIALIZER_CLASS_CONFIG, VALUE_SERIALIZER_CLASS_CONFIG, TRANSACTIONAL_ID_CONFIG)) {
            if (properties.containsKey(ours)) {
                throw new ConfigException(
                        PREFIX + ours + " cannot be set: the relay sends UTF-8 text, outside Kafka transactions");
            }
        }
        String brokersKey = properties.containsKey(BOOTSTRAP_SERVERS_CONFIG)
                ? PREFIX + BOOTSTRAP_SERVERS_CONFIG
                : Key.KAFKA_BROKERS.toString();
        properties.putIfAbsent(
                BOOTSTRAP_SERVERS_CONFIG, settings.text(Key.KAFKA_BROKERS).orElse("127.0.0.1:9092"));
        addDefaults(properties, settings);
        ProducerConfig parsed = parse(properties);
        checkBrokers(brokersKey, parsed.getList(BOOTSTRAP_SERVERS_CONFIG));
        checkJaas(parsed);
        if (parsed.getLong(MAX_BLOCK_MS_CONFIG) > settings.sendMillis() / 2) {
            throw new ConfigException(PREFIX + MAX_BLOCK_MS_CONFIG + " may be at most " + settings.sendMillis() / 2
                    + ", half of the time that a send has");
        }
        return Map.copyOf(properties);
    }

    private static Map<String, Object> givenProperties(BrokerSettings settings) {
        Settings keys = settings.keys();
        Map<String, Object> given = new HashMap<>();
        for (String key : keys.names()) {
            String dotted = key.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", ".");
            if (dotted.startsWith(PREFIX)) {
                String name = dotted.substring(PREFIX.length());
                // A plug-in's own property keeps its spelling.
                if (key.startsWith(PREFIX) && !ProducerConfig.configNames().contains(name)) {
                    name = key.substring(PREFIX.length());
                }
                String value = keys.get(PREFIX + name).map(Setting::text).orElse("");
                // Blank means unset, but for the one property where Kafka gives it a meaning.
                if (!value.isEmpty() || name.equals(SSL_ENDPOINT_IDENTIFICATION_ALGORITHM_CONFIG)) {
                    given.put(name, value);
                }
            }
        }
        return given;
    }

    private static void addDefaults(Map<String, Object> properties, BrokerSettings settings) {
        String acks = properties.getOrDefault(ACKS_CONFIG, "all").toString();
        if (!Set.of("all", "-1").contains(acks.toLowerCase(Locale.ROOT))) {
            throw new ConfigException(PREFIX + ACKS_CONFIG + " is " + LogText.quote(acks)
                    + ", but must be all: with less, Kafka can lose an event that the outbox counts as sent");
        }
        properties.put(ACKS_CONFIG, "all");
        properties.put(KEY_SERIALIZER_CLASS_CONFIG, StringSerializer.class);
        properties.put(VALUE_SERIALIZER_CLASS_CONFIG, StringSerializer.class);
        properties.putIfAbsent(ENABLE_IDEMPOTENCE_CONFIG, true);
        properties.putIfAbsent(MAX_BLOCK_MS_CONFIG, settings.stepMillis());
        // Kafka checks these three against each other, so ours would only get in the way of the application's.
        if (Stream.of(REQUEST_TIMEOUT_MS_CONFIG, DELIVERY_TIMEOUT_MS_CONFIG, LINGER_MS_CONFIG)
                .noneMatch(properties::containsKey)) {
            properties.put(REQUEST_TIMEOUT_MS_CONFIG, settings.stepMillis());
            properties.put(DELIVERY_TIMEOUT_MS_CONFIG, 2 * settings.stepMillis());
        }
        // A batch gathers into one request, and the flush after its last record ends the lingering.
        properties.putIfAbsent(LINGER_MS_CONFIG, 10);
        properties.putIfAbsent(BATCH_SIZE_CONFIG, 128 * 1024);
    }

    private static ProducerConfig parse(Map<String, Object> properties) {
        try {
            return new ProducerConfig(properties);
        } catch (KafkaException e) {
            throw new ConfigException("Kafka refuses a property under " + PREFIX + "*: " + e.getMessage(), e);
        }
    }

    private static void checkBrokers(String key, List<String> brokers) {
        for (String broker : brokers) {
            if (!ADDRESS.matcher(broker).matches()) {
                throw new ConfigException(key + " must be a list of host:port, separated by commas");
            }
        }
    }

    // The parser's message quotes pieces of the password, and would otherwise show in health as an outage.
    @SuppressWarnings("UnusedException")
    private static void checkJaas(ProducerConfig parsed) {
        if (parsed.getPassword(SASL_JAAS_CONFIG) != null) {
            try {
                JaasContext.loadClientContext(parsed.values());
            } catch (RuntimeException e) {
                throw new ConfigException(PREFIX + SASL_JAAS_CONFIG
                        + " must look like: some.LoginModule required username=\"...\" password=\"...\";");
            }
        }
    }
}
