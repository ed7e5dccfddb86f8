package io.outboxee;

import io.outboxee.internal.write.RecordedEvents;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate that records its events as it changes. If it is a JPA entity, they are published when JPA saves or
 * removes it, and commit or roll back with that transaction. An entity that is not saved publishes nothing.
 *
 * <p>Any other aggregate must be given to {@link EventPublisher#publishFrom}: a transaction in which it has recorded an
 * event cannot commit otherwise.
 *
 * <p>The recorded events are not entity state, and are not serialised with it.
 */
public abstract class AggregateRoot implements EventSource {

    static {
        RecordedEvents.findBy(AggregateRoot::recorded);
    }

    // Made on first use: deserialisation leaves a transient field null.
    private transient @Nullable RecordedEvents recorded;

    /** For subclasses. */
    protected AggregateRoot() {}

    /** Keeps the event until the aggregate is saved, or until {@link #pullEvents()}. */
    protected void recordEvent(DomainEvent event) {
        recorded().add(Objects.requireNonNull(event, "event"));
    }

    /** {@inheritDoc} If the caller's transaction rolls back, the aggregate has them again. */
    @Override
    public List<DomainEvent> pullEvents() {
        return recorded().pull();
    }

    private RecordedEvents recorded() {
        // EclipseLink copies entities field by field, which would leave two of them with one list of events.
        if (recorded == null || !recorded.belongsTo(this)) {
            recorded = new RecordedEvents(this);
        }
        return recorded;
    }
}
