package io.outboxee.internal.broker.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.outboxee.internal.broker.TestSettings;
import io.outboxee.internal.config.ConfigException;
import io.outboxee.internal.log.LogText;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JmsSettingsTest {

    @ParameterizedTest
    @CsvSource({
        "traceparent, traceparent",
        "x-correlation-id, x_correlation_id",
        "größe, gr__e",
        "2fa, h_2fa",
        "JMSXGroupID, h_JMSXGroupID",
        "_AMQ_SCHED_DELIVERY, h__AMQ_SCHED_DELIVERY",
        "Between, h_Between"
    })
    void aHeaderGetsANameThatJmsAllows(String header, String property) {
        assertThat(PropertyNames.forJms(Map.of(header, "v"))).containsOnlyKeys(property);
    }

    @Test
    void headersThatComeToOneNameAreBothKept() {
        Map<String, String> headers = new LinkedHashMap<>();
        headers.put("event-id", "ours");
        headers.put("event_id", "theirs");

        assertThat(PropertyNames.forJms(headers)).containsOnly(entry("event_id", "ours"), entry("event_id_", "theirs"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "broker:61616?password=hunter2",
                "tcp://broker:port?password=hunter2",
                "tcp://shop:hunter2@broker:61616",
                "tcp://my_broker:61616?password=hunter2",
                "tcp://broker:61616?password=hunter2 x"
            })
    void aBadArtemisUrlStopsTheDeploymentWithoutBeingQuoted(String url) {
        assertThatThrownBy(() -> new ArtemisDownstream(TestSettings.of(Map.of("firefly.eda.artemis.url", url))))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("firefly.eda.artemis.url must look like")
                .satisfies(failure -> assertThat(LogText.describe(failure)).doesNotContain("hunter2"));
    }
}
