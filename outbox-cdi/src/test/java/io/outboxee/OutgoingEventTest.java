package io.outboxee;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class OutgoingEventTest {

    @Test
    void straySpacesDoNotMakeAnotherTypeOrDestination() {
        OutgoingEvent event = OutgoingEvent.of(" orders ", "order.confirmed\t", Map.of());

        assertThat(event.destination()).isEqualTo("orders");
        assertThat(event.eventType()).isEqualTo("order.confirmed");
    }
}
