package io.outboxee.internal.telemetry;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.outboxee.EventEnvelope;
import io.outboxee.internal.admin.InboundStatus;
import io.outboxee.internal.admin.StoreStatus;
import io.outboxee.internal.consume.EngineObserver;
import io.outboxee.spi.Downstream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** Telemetry through the server's OpenTelemetry. */
final class OtelTelemetry implements Telemetry {

    private final Tracer tracer;
    private final OtelMetrics metrics;
    private final Meter meter;
    private final boolean tracePublishing;

    private OtelTelemetry(OpenTelemetry openTelemetry, boolean tracePublishing) {
        tracer = openTelemetry.getTracer(OtelAttributes.SCOPE);
        meter = openTelemetry.getMeter(OtelAttributes.SCOPE);
        metrics = new OtelMetrics(meter);
        this.tracePublishing = tracePublishing;
    }

    /** Untyped, so that the caller loads without OpenTelemetry. */
    static Telemetry on(Object openTelemetry, boolean tracePublishing) {
        return new OtelTelemetry((OpenTelemetry) openTelemetry, tracePublishing);
    }

    @Override
    public Span publish(String destination, String eventType, String eventId, Map<String, String> headers) {
        if (!tracePublishing) {
            return Span.NONE;
        }
        // Outside any span, a context that the application put into the headers is the best parent there is.
        boolean inSpan =
                io.opentelemetry.api.trace.Span.current().getSpanContext().isValid();
        return startPublish(
                        inSpan ? Context.current() : OtelHeaders.read(headers),
                        destination,
                        eventType,
                        eventId,
                        headers)
                .current();
    }

    @Override
    public Span process(List<EventEnvelope> events, String listenerId) {
        return startProcess(events, listenerId).current();
    }

    @Override
    public Span processInBatch(EventEnvelope event, String listenerId) {
        var batch = io.opentelemetry.api.trace.Span.current().getSpanContext();
        return new OtelSpan(processOne(event, OtelAttributes.ofCall(event, listenerId))
                        .addLink(batch))
                .current();
    }

    @Override
    public Downstream around(Downstream downstream) {
        return new OtelRelay(this, downstream, tracePublishing);
    }

    @Override
    public EngineObserver around(EngineObserver observer) {
        return metrics.andThen(observer);
    }

    @Override
    public Runnable watch(Supplier<List<StoreStatus>> statuses) {
        return new OtelGauges(meter).watchTables(statuses);
    }

    @Override
    public Runnable watchInbound(Supplier<List<InboundStatus>> sources) {
        return new OtelGauges(meter).watchSources(sources);
    }

    /** Its context goes into the headers. */
    OtelSpan startPublish(
            Context parent, String destination, String eventType, String eventId, Map<String, String> headers) {
        OtelSpan span = new OtelSpan(tracer.spanBuilder(OtelAttributes.PUBLISH + " " + destination)
                .setSpanKind(SpanKind.PRODUCER)
                .setParent(parent)
                .setAllAttributes(OtelAttributes.of(OtelAttributes.PUBLISH, destination, eventType)
                        .build())
                .setAttribute(OtelAttributes.MESSAGE_ID, eventId));
        OtelHeaders.write(span.context(), headers);
        return span;
    }

    /** For one subscriber's call with an event or a batch. Closing it records the call's times. */
    OtelSpan startProcess(List<EventEnvelope> events, String subscriber) {
        long started = System.nanoTime();
        List<Attributes> attributes = events.stream()
                .map(event -> OtelAttributes.ofCall(event, subscriber))
                .toList();
        return new OtelSpan(
                events.size() == 1 ? processOne(events.get(0), attributes.get(0)) : processBatch(events, attributes),
                errorType -> metrics.recordCall(events, attributes, System.nanoTime() - started, errorType));
    }

    /** In the row's own trace. */
    private SpanBuilder processOne(EventEnvelope event, Attributes attributes) {
        return tracer.spanBuilder(OtelAttributes.PROCESS + " " + event.destination())
                .setSpanKind(SpanKind.CONSUMER)
                .setParent(OtelHeaders.read(event.headers()))
                .setAllAttributes(attributes)
                .setAttribute(OtelAttributes.MESSAGE_ID, event.eventId());
    }

    /** A span has one parent, so this one starts a trace and links to those of its rows. */
    private SpanBuilder processBatch(List<EventEnvelope> events, List<Attributes> attributes) {
        Attributes first = attributes.get(0);
        Attributes shared = first.toBuilder()
                .removeIf(key -> attributes.stream().anyMatch(other -> !Objects.equals(other.get(key), first.get(key))))
                .build();
        SpanBuilder batch = tracer.spanBuilder(OtelAttributes.PROCESS)
                .setSpanKind(SpanKind.CONSUMER)
                .setNoParent()
                .setAllAttributes(shared)
                .setAttribute("messaging.batch.message_count", events.size());
        events.forEach(
                event -> batch.addLink(io.opentelemetry.api.trace.Span.fromContext(OtelHeaders.read(event.headers()))
                        .getSpanContext()));
        return batch;
    }
}
