package io.outboxee.internal.consume.listener;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.row.NewRow;
import io.outboxee.spi.ContextPropagator;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What travels in an event's headers from the code that fires it to its listeners, and on to the events they fire. */
public final class CarriedContext {

    private static final ThreadLocal<Cause> DELIVERING = new ThreadLocal<>();

    private final List<ContextPropagator> propagators;

    public CarriedContext(List<ContextPropagator> propagators) {
        this.propagators = propagators;
    }

    /** The headers for an event fired on this thread, in a map that the caller may change. */
    public Map<String, String> capture() {
        Map<String, String> headers = new LinkedHashMap<>();
        for (ContextPropagator propagator : propagators) {
            headers.putAll(Objects.requireNonNull(
                    propagator.capture(), () -> propagator.getClass().getName() + ".capture() returned null"));
        }
        Cause cause = DELIVERING.get();
        if (cause != null) {
            Optional.ofNullable(cause.eventId).ifPresent(id -> headers.put(NewRow.CAUSATION_HEADER, id));
            Optional.ofNullable(cause.headers.get(NewRow.CORRELATION_HEADER))
                    .ifPresent(id -> headers.put(NewRow.CORRELATION_HEADER, id));
        }
        return headers;
    }

    /** Runs the work inside the context of the headers that all the events have, and leaves none of it on the thread. */
    public void within(List<EventEnvelope> events, Work work) throws Exception {
        Cause cause = Cause.of(events);
        run(cause, () -> restoreFrom(0, cause.headers, work));
    }

    /** Within a batch: makes these of its events the cause of those that the work fires. */
    public void causedBy(List<EventEnvelope> events, Work work) throws Exception {
        run(Cause.of(events), work);
    }

    private static void run(Cause cause, Work work) throws Exception {
        Cause outer = DELIVERING.get();
        DELIVERING.set(cause);
        try {
            work.run();
        } finally {
            if (outer == null) {
                DELIVERING.remove();
            } else {
                DELIVERING.set(outer);
            }
        }
    }

    private void restoreFrom(int index, Map<String, String> headers, Work work) throws Exception {
        if (index == propagators.size()) {
            work.run();
            return;
        }
        try (ContextPropagator.Scope unused = propagators.get(index).restore(headers)) {
            restoreFrom(index + 1, headers, work);
        }
    }

    public interface Work {
        void run() throws Exception;
    }

    /** What is being delivered. Several events together have no id. */
    private record Cause(@Nullable String eventId, Map<String, String> headers) {

        static Cause of(List<EventEnvelope> events) {
            EventEnvelope first = events.get(0);
            if (events.size() == 1) {
                return new Cause(first.eventId(), first.headers());
            }
            Map<String, String> common = new LinkedHashMap<>(first.headers());
            events.forEach(event -> common.entrySet().retainAll(event.headers().entrySet()));
            return new Cause(null, Collections.unmodifiableMap(common));
        }
    }
}
