package io.outboxee.internal.broker.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.internal.broker.TestSettings;
import io.outboxee.internal.config.ConfigException;
import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.internal.log.LogText;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProducerPropertiesTest {

    private static final String KAFKA = "firefly.eda.kafka.";

    @Test
    void theProducerIsIdempotentAndWaitsForAllReplicas() {
        assertThat(read(Map.of(KAFKA + "brokers", " one:9092, two:9092 "), Map.of()))
                .containsEntry("bootstrap.servers", "one:9092, two:9092")
                .containsEntry("acks", "all")
                .containsEntry("enable.idempotence", true)
                .containsEntry("max.block.ms", 5000)
                .containsEntry("delivery.timeout.ms", 10_000);
    }

    @Test
    void anyPropertyPassesThroughInAnySpelling() {
        Map<String, Object> properties = read(
                Map.of(
                        KAFKA + "producer.compression.type", "gzip",
                        KAFKA + "producer.client-id", "shop ",
                        KAFKA + "producer.linger.ms", "",
                        KAFKA + "producer.ssl.endpoint.identification.algorithm", "",
                        KAFKA + "producer.plugin.roleArn", "role"),
                Map.of(
                        "FIREFLY_EDA_KAFKA_PRODUCER_COMPRESSION_TYPE", "lz4",
                        "FIREFLY_EDA_KAFKA_PRODUCER_REQUEST_TIMEOUT_MS", "30000"));

        assertThat(properties)
                .containsEntry("compression.type", "lz4")
                .containsEntry("client.id", "shop")
                .containsEntry("linger.ms", 10)
                .containsEntry("request.timeout.ms", "30000")
                .containsEntry("ssl.endpoint.identification.algorithm", "")
                .containsEntry("plugin.roleArn", "role");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            producer.acks             | 1                | must be all
            producer.transactional.id | shop             | cannot be set
            producer.max.block.ms     | 60000            | at most 10000
            producer.linger.ms        | soon             | linger.ms
            brokers                   | kafka            | host:port
            brokers                   | kafka:99999999999 | host:port
            producer.sasl.jaas.config | Login required password=my hunter2; | must look like
            """)
    void aBadValueStopsTheDeploymentWithoutQuotingAPassword(String key, String value, String advice) {
        assertThatThrownBy(() -> read(Map.of(KAFKA + key, value), Map.of()))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(KAFKA, key.replace("producer.", ""), advice)
                .satisfies(failure -> assertThat(LogText.describe(failure)).doesNotContain("hunter2"));
    }

    private static Map<String, Object> read(Map<String, String> file, Map<String, String> environment) {
        return ProducerProperties.from(
                TestSettings.of(TestSettings.config(file, environment), Format.LARAFLY, Duration.ofMinutes(5)));
    }
}
