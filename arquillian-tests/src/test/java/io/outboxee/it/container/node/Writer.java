package io.outboxee.it.container.node;

import io.outboxee.EventPublisher;
import io.outboxee.OutgoingEvent;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import java.util.Map;

@Stateless
public class Writer {

    @Inject
    EventPublisher publisher;

    public void publish(String type, String id) {
        publisher.publish(OutgoingEvent.of("test", type, Map.of()).withId(id));
    }
}
