package io.outboxee.internal.consume.listener;

import io.outboxee.EventEnvelope;
import java.util.List;
import java.util.Map;

/**
 * Wraps publishing and delivery for telemetry. It is called on hot paths.
 */
public interface Tracing {

    /** Open on the firing thread while an event is serialised, checked and staged. It may change the headers. */
    default Span publish(String destination, String eventType, String eventId, Map<String, String> headers) {
        return Span.NONE;
    }

    /**
     * Open around a listener's call with an event or a batch, outside its transaction and inside its request context.
     */
    default Span process(List<EventEnvelope> events, String listenerId) {
        return Span.NONE;
    }

    /** Open around the call for one event of a batch, so that what it does stays in that event's trace. */
    default Span processInBatch(EventEnvelope event, String listenerId) {
        return Span.NONE;
    }

    /** Closed on the thread that opened it. */
    interface Span extends AutoCloseable {

        Span NONE = () -> {};

        default void failed(Throwable failure) {}

        @Override
        void close();
    }
}
