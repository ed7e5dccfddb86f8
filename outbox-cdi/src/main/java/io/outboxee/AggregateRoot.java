package io.outboxee;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate that records its events as it changes. Nothing is stored until its repository calls
 * {@link EventPublisher#publishFrom}; they then commit or roll back with that transaction. A JPA entity may extend it;
 * the recorded events are not entity state.
 */
public abstract class AggregateRoot implements EventSource {

    // Made on first use: deserialisation leaves a transient field null.
    private transient @Nullable List<DomainEvent> recorded;

    /** For subclasses. */
    protected AggregateRoot() {}

    /** Keeps the event for the next {@link #pullEvents()}. */
    protected void recordEvent(DomainEvent event) {
        Objects.requireNonNull(event, "event");
        if (recorded == null) {
            recorded = new ArrayList<>();
        }
        recorded.add(event);
    }

    @Override
    public List<DomainEvent> pullEvents() {
        List<DomainEvent> events = recorded == null ? List.of() : List.copyOf(recorded);
        recorded = null;
        return events;
    }
}
