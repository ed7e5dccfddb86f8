package io.outboxee.it.relay.app;

import io.outboxee.EventPublisher;
import io.outboxee.OutgoingEvent;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import java.util.Map;

@Stateless
public class Checkout {

    @Inject
    EventPublisher publisher;

    /** The ids are {@code <batch>-0} and so on. */
    public void place(String batch, int count, String type, String destination, String key) {
        for (int n = 0; n < count; n++) {
            OutgoingEvent event = OutgoingEvent.of(destination, type, Map.of("n", n))
                    .withId(batch + "-" + n)
                    .withHeader("x-correlation-id", batch);
            publisher.publish(key == null ? event : event.withPartitionKey(key));
        }
    }
}
