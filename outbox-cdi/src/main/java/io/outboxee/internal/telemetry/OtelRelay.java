package io.outboxee.internal.telemetry;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Context;
import io.outboxee.EventEnvelope;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.log.LogText;
import io.outboxee.spi.Downstream;
import io.outboxee.spi.SendResult;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Gives each event of a batch a {@code process} span in its own trace, with a {@code publish} child to carry on. */
final class OtelRelay implements Downstream {

    private static final int MAX_REASON = 500;

    private final OtelTelemetry telemetry;
    private final Downstream next;
    private final boolean tracePublishing;

    OtelRelay(OtelTelemetry telemetry, Downstream next, boolean tracePublishing) {
        this.telemetry = telemetry;
        this.next = next;
        this.tracePublishing = tracePublishing;
    }

    @Override
    public List<SendResult> send(List<EventEnvelope> events) {
        List<Forward> forwards = events.stream().map(this::start).toList();
        try {
            List<SendResult> results =
                    next.send(forwards.stream().map(Forward::outgoing).toList());
            for (int i = 0; i < Math.min(results.size(), forwards.size()); i++) {
                forwards.get(i).note(results.get(i));
            }
            return results;
        } catch (RuntimeException | Error failure) {
            forwards.forEach(forward -> forward.failed(failure));
            throw failure;
        } finally {
            forwards.forEach(Forward::end);
        }
    }

    private Forward start(EventEnvelope event) {
        OtelCall call = telemetry.startCall(event, Subscriber.RELAY_ID);
        if (!tracePublishing) {
            return new Forward(call, Span.getInvalid(), event);
        }
        Span publish = telemetry.startPublish(
                Context.root().with(call.span()), event.destination(), event.eventType(), event.eventId());
        Map<String, String> headers = new LinkedHashMap<>(event.headers());
        OtelHeaders.write(publish, headers);
        return new Forward(call, publish, withOnly(headers, event));
    }

    // A builder's headers can only be added to, and the old context may be spelt otherwise than the new.
    private static EventEnvelope withOnly(Map<String, String> headers, EventEnvelope event) {
        return EventEnvelope.builder()
                .eventId(event.eventId())
                .eventType(event.eventType())
                .destination(event.destination())
                .payload(event.payload())
                .headers(headers)
                .partitionKey(event.partitionKey().orElse(null))
                .attempt(event.attempt())
                .subscription(event.subscription())
                .createdAt(event.createdAt())
                .decoder(new EventEnvelope.Decoder() {
                    @Override
                    public <T> T read(String json, Class<T> type) {
                        return event.toBuilder().payload(json).build().payloadAs(type);
                    }
                })
                .build();
    }

    private record Forward(OtelCall call, Span publish, EventEnvelope outgoing) {

        void note(SendResult result) {
            if (result.status() != SendResult.Status.ACCEPTED) {
                String type = result.status().name().toLowerCase(Locale.ROOT);
                String reason = LogText.oneLine(result.reason(), MAX_REASON);
                OtelCall.record(publish, type, reason);
                call.failed(type, reason);
            }
        }

        void failed(Throwable failure) {
            OtelCall.record(publish, failure);
            call.failed(failure);
        }

        void end() {
            publish.end();
            call.end();
        }
    }
}
