package io.outboxee;

import java.util.List;

/** Records events until {@link EventPublisher#publishFrom} takes them. */
public interface EventSource {

    /** Hands over what was recorded, oldest first, and forgets it. */
    List<DomainEvent> pullEvents();
}
