package io.outboxee.internal.telemetry;

import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.DoubleHistogramBuilder;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.Meter;
import io.outboxee.EventEnvelope;
import io.outboxee.EventFailed;
import io.outboxee.internal.consume.EngineObserver;
import io.outboxee.internal.row.NewRow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The counters and histograms. docs/telemetry.md lists them. */
final class OtelMetrics implements EngineObserver {

    static final String EVENTS = "{message}";
    private static final double NANOS_PER_SECOND = 1e9;
    private static final List<Double> BUCKET_SECONDS =
            List.of(0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 60.0, 300.0, 3600.0);

    private final Meter meter;
    private final LongCounter stored;
    private final LongCounter delivered;
    private final LongCounter retried;
    private final LongCounter failed;
    private final LongCounter unhandled;
    private final DoubleHistogram callTime;
    private final DoubleHistogram latency;

    OtelMetrics(Meter meter) {
        this.meter = meter;
        stored = counter("messaging.client.sent.messages", "Events stored by a commit");
        delivered = counter("messaging.client.consumed.messages", "Events that all subscribers of a subscription have");
        retried = counter("firefly.eda.outbox.retried", "Failed attempts that will be repeated");
        failed = counter("firefly.eda.outbox.failed", "Events that became FAILED");
        unhandled = counter("firefly.eda.outbox.unhandled", "Events that no subscriber wants");
        callTime = seconds("messaging.process.duration", "How long a subscriber took for an event");
        latency = seconds("firefly.eda.outbox.latency", "From storing an event until a subscriber has it");
    }

    /** A batch that fails is split, so the event at fault is counted only once it stands alone. */
    void recordCall(List<EventEnvelope> events, List<Attributes> attributes, long nanos, @Nullable String errorType) {
        double secondsEach = nanos / NANOS_PER_SECOND / events.size();
        if (errorType == null) {
            for (int i = 0; i < events.size(); i++) {
                callTime.record(secondsEach, attributes.get(i));
                // Another node's clock may be ahead of ours.
                long millis = Math.max(
                        0,
                        Duration.between(events.get(i).createdAt(), Instant.now())
                                .toMillis());
                latency.record(millis / 1000.0, attributes.get(i));
            }
        } else if (events.size() == 1) {
            callTime.record(
                    secondsEach,
                    attributes.get(0).toBuilder()
                            .put(OtelAttributes.ERROR_TYPE, errorType)
                            .build());
        }
    }

    @Override
    public void committed(List<NewRow> rows) {
        for (NewRow row : rows) {
            stored.add(
                    1,
                    OtelAttributes.of(OtelAttributes.PUBLISH, row.destination(), row.eventType())
                            .build());
        }
    }

    @Override
    public void failed(EventFailed event) {
        count(failed, event.subscription(), event.envelope().eventType());
    }

    @Override
    public void delivered(String subscription, String eventType) {
        count(delivered, subscription, eventType);
    }

    @Override
    public void unhandled(String eventType) {
        unhandled.add(1, OtelAttributes.of(eventType).build());
    }

    @Override
    public void retried(String subscription, String eventType) {
        count(retried, subscription, eventType);
    }

    private static void count(LongCounter counter, String subscription, String eventType) {
        counter.add(
                1,
                OtelAttributes.of(OtelAttributes.PROCESS, eventType)
                        .put(OtelAttributes.SUBSCRIPTION, subscription)
                        .build());
    }

    private LongCounter counter(String name, String description) {
        return meter.counterBuilder(name)
                .setUnit(EVENTS)
                .setDescription(description)
                .build();
    }

    private DoubleHistogram seconds(String name, String description) {
        DoubleHistogramBuilder builder =
                meter.histogramBuilder(name).setUnit("s").setDescription(description);
        try {
            return builder.setExplicitBucketBoundariesAdvice(BUCKET_SECONDS).build();
        } catch (NoSuchMethodError telemetry11) {
            // Its API takes no advice, and the default buckets are made for milliseconds.
            return builder.build();
        }
    }
}
