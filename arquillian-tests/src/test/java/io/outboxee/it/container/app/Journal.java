package io.outboxee.it.container.app;

import io.outboxee.EventEnvelope;
import io.outboxee.EventFailed;
import io.outboxee.EventListener;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** What the listeners and observers have seen, by event id. */
@ApplicationScoped
public class Journal {

    private final Map<String, List<Object>> notes = new ConcurrentHashMap<>();
    private final List<EventEnvelope> envelopes = new CopyOnWriteArrayList<>();

    public void note(String id, Object what) {
        of(id).add(what);
    }

    public List<Object> of(String id) {
        return notes.computeIfAbsent(id, unused -> new CopyOnWriteArrayList<>());
    }

    /** The deliveries to the last listener of all, of events whose id starts so. */
    public List<EventEnvelope> delivered(String prefix) {
        return envelopes.stream()
                .filter(event -> event.eventId().startsWith(prefix))
                .toList();
    }

    @EventListener(value = "*", order = 100)
    void everything(EventEnvelope event) {
        envelopes.add(event);
    }

    void failed(@Observes EventFailed failure) {
        note(failure.envelope().eventId(), "FAILED " + failure.reason());
    }
}
