package io.outboxee.internal.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.sdk.metrics.data.LongPointData;
import io.opentelemetry.sdk.testing.junit5.OpenTelemetryExtension;
import io.outboxee.internal.admin.InboundStatus;
import io.outboxee.internal.admin.InboundStatus.State;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OtelGaugesTest {

    @RegisterExtension
    static final OpenTelemetryExtension OTEL = OpenTelemetryExtension.create();

    @Test
    void eachSourceShowsItsStateAndCounts() {
        Runnable watching = OtelTelemetry.on(OTEL.getOpenTelemetry(), true)
                .watchInbound(() -> List.of(source("a", State.DOWN), source("b", State.STALLED)));

        assertThat(OTEL.getMetrics().stream()
                        .flatMap(metric -> metric.getData().getPoints().stream()
                                .map(point -> metric.getName() + " "
                                        + List.copyOf(
                                                point.getAttributes().asMap().values()) + " "
                                        + ((LongPointData) point).getValue())))
                .contains(
                        "firefly.eda.inbound.down [a] 1",
                        "firefly.eda.inbound.down [b] 0",
                        "firefly.eda.inbound.stalled [a] 0",
                        "firefly.eda.inbound.stalled [b] 1",
                        "firefly.eda.inbound.messages [a, stored] 5",
                        "firefly.eda.inbound.messages [a, duplicate] 3",
                        "firefly.eda.inbound.messages [a, unreadable] 2",
                        "firefly.eda.inbound.messages [a, ambiguous] 1",
                        "firefly.eda.inbound.messages [a, tombstone] 4");
        watching.run();
        assertThat(OTEL.getMetrics()).isEmpty();
    }

    private static InboundStatus source(String name, State state) {
        return new InboundStatus(name, "kafka", "topic", "jdbc/shop", state, Instant.EPOCH, "why", 5, 3, 2, 1, 4, null);
    }
}
