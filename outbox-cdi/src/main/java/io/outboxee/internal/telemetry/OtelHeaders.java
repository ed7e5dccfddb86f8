package io.outboxee.internal.telemetry;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The W3C trace context in an event's headers. It is part of the row's format, whatever otel.propagators says. */
final class OtelHeaders implements TextMapGetter<Map<String, String>> {

    private static final TextMapPropagator W3C = W3CTraceContextPropagator.getInstance();

    /** The root context if the headers hold none, or a malformed one. */
    static Context read(Map<String, String> headers) {
        return W3C.extract(Context.root(), headers, new OtelHeaders());
    }

    /** Replaces the context that the headers held, in whatever letter case. */
    static void write(Context context, Map<String, String> headers) {
        if (Span.fromContext(context).getSpanContext().isValid()) {
            headers.keySet().removeIf(name -> W3C.fields().stream().anyMatch(field -> field.equalsIgnoreCase(name)));
            W3C.inject(context, headers, (unused, name, value) -> headers.put(name, value));
        }
    }

    @Override
    public Iterable<String> keys(Map<String, String> headers) {
        return headers.keySet();
    }

    @Override
    public @Nullable String get(@Nullable Map<String, String> headers, String name) {
        if (headers != null) {
            for (Map.Entry<String, String> header : headers.entrySet()) {
                if (header.getKey().equalsIgnoreCase(name)) {
                    return header.getValue();
                }
            }
        }
        return null;
    }
}
