package io.outboxee.test.internal;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.consume.listener.Tracing;
import java.util.List;
import java.util.Map;

/** Takes the place of telemetry, and so sees every event that is fired and every call. */
record Recorder(History history, Failures failures) implements Tracing {

    @Override
    public Span publish(String destination, String eventType, String eventId, Map<String, String> headers) {
        history.fired(eventType, eventId);
        return Span.NONE;
    }

    @Override
    public Span process(List<EventEnvelope> events, String listenerId) {
        Runnable end = history.calling(listenerId, events.get(0));
        return new Span() {
            private boolean threw;

            @Override
            public void failed(Throwable failure) {
                threw = true;
                failures.threw(listenerId, events, failure);
            }

            @Override
            public void close() {
                end.run();
                if (!threw) {
                    failures.returned(listenerId, events);
                }
            }
        };
    }

    @Override
    public Span processInBatch(EventEnvelope event, String listenerId) {
        return history.calling(listenerId, event)::run;
    }
}
