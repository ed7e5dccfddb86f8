package io.outboxee.internal.broker.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.ConnectionFactory;
import io.outboxee.internal.broker.TestSettings;
import io.outboxee.internal.config.ConfigException;
import io.outboxee.internal.log.LogText;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RabbitSettingsTest {

    private static final String RABBIT = "firefly.eda.rabbitmq.";

    @Test
    void theUriWinsAndTheOtherKeysFillItsGaps() {
        ConnectionFactory factory = read(Map.of(
                RABBIT + "uri", " AMQPS://broker.example/ ",
                RABBIT + "host", "other.example",
                RABBIT + "user", "shop",
                RABBIT + "password", "p@ss/word"));

        assertThat(factory)
                .extracting("host", "port", "username", "password", "virtualHost")
                .containsExactly("broker.example", 5671, "shop", "p@ss/word", "/");
        assertThat(factory.isSSL()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "amqp://shop:hunter2@my_broker:5672",
                "amqp://shop:hunter2 @broker",
                "amqp://shop:hunter2:x@broker",
                "http://shop:hunter2@broker",
                "shop:hunter2@broker",
                "amqp:///vhost"
            })
    void aBadUriStopsTheDeploymentWithoutBeingQuoted(String uri) {
        assertThatThrownBy(() -> read(Map.of(RABBIT + "uri", uri)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(RABBIT + "uri must look like")
                .satisfies(failure -> assertThat(LogText.describe(failure)).doesNotContain("hunter2"));
    }

    @Test
    void aBadPortNamesItsKey() {
        assertThatThrownBy(() -> read(Map.of(RABBIT + "port", "amqp")))
                .hasMessageContainingAll(RABBIT + "port", "1 to 65535");
    }

    private static ConnectionFactory read(Map<String, String> keys) {
        return RabbitDownstream.factory(TestSettings.of(keys));
    }
}
