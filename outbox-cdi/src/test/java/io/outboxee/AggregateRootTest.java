package io.outboxee;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

/** An aggregate alone, as an application's unit test has it. */
class AggregateRootTest {

    @Test
    void itHandsItsEventsOverOnceAndInOrder() {
        Counter counter = new Counter().count("1").count("2");

        assertThat(counter.pullEvents()).extracting(DomainEvent::eventId).containsExactly("1", "2");
        assertThat(counter.pullEvents()).isEmpty();
    }

    @Test
    void aCopyThatWasMadeFieldByFieldHasEventsOfItsOwn() throws CloneNotSupportedException {
        Counter counter = new Counter().count("original");

        Counter copy = counter.copy().count("copy");

        assertThat(copy.pullEvents()).extracting(DomainEvent::eventId).containsExactly("copy");
        assertThat(counter.pullEvents()).extracting(DomainEvent::eventId).containsExactly("original");
    }

    private record Counted(String eventId, Instant occurredAt) implements DomainEvent {}

    private static final class Counter extends AggregateRoot implements Cloneable {
        Counter count(String id) {
            recordEvent(new Counted(id, Instant.EPOCH));
            return this;
        }

        Counter copy() throws CloneNotSupportedException {
            return (Counter) clone();
        }
    }
}
