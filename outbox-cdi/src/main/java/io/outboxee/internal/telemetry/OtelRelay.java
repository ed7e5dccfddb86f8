package io.outboxee.internal.telemetry;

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
record OtelRelay(OtelTelemetry telemetry, Downstream next, boolean tracePublishing) implements Downstream {

    private static final int MAX_REASON = 500;

    @Override
    public List<SendResult> send(List<EventEnvelope> events) {
        List<Forward> forwards = events.stream().map(this::start).toList();
        try {
            List<SendResult> results =
                    next.send(forwards.stream().map(Forward::outgoing).toList());
            for (int i = 0; i < Math.min(results.size(), forwards.size()); i++) {
                SendResult result = results.get(i);
                if (result.status() != SendResult.Status.ACCEPTED) {
                    String type = result.status().name().toLowerCase(Locale.ROOT);
                    forwards.get(i)
                            .spans
                            .forEach(span -> span.failed(type, LogText.oneLine(result.reason(), MAX_REASON)));
                }
            }
            return results;
        } catch (RuntimeException | Error failure) {
            forwards.forEach(forward -> forward.spans.forEach(span -> span.failed(failure)));
            throw failure;
        } finally {
            forwards.forEach(forward -> forward.spans.forEach(OtelSpan::close));
        }
    }

    private Forward start(EventEnvelope event) {
        OtelSpan process = telemetry.startProcess(List.of(event), Subscriber.RELAY_ID);
        if (!tracePublishing) {
            return new Forward(event, List.of(process));
        }
        Map<String, String> headers = new LinkedHashMap<>(event.headers());
        OtelSpan publish = telemetry.startPublish(
                process.context(), event.destination(), event.eventType(), event.eventId(), headers);
        return new Forward(withOnly(headers, event), List.of(publish, process));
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

    /** An event as it leaves, and its spans, the inner one first. */
    private record Forward(EventEnvelope outgoing, List<OtelSpan> spans) {}
}
