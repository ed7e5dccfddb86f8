package io.outboxee.benchmark.features;

import io.outboxee.DataSubject;
import io.outboxee.DomainEvent;
import io.outboxee.Personal;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** An event of another shape than the one that the engine was tuned on. Its size grows with its positions. */
public record Invoiced(
        String eventId,
        Instant occurredAt,
        int number,
        @DataSubject String customer,
        @Personal String name,
        LocalDate due,
        List<Position> positions)
        implements DomainEvent {
    public static final int CUSTOMERS = 997;

    static Invoiced of(int number, int positions) {
        return new Invoiced(
                idOf(number),
                Instant.now(),
                number,
                customerOf(number),
                "Zoë Ångström",
                LocalDate.of(2030, 1, 31),
                IntStream.range(0, positions)
                        .mapToObj(each -> new Position(
                                "Article " + (31L * number + each),
                                Unit.values()[each % 2],
                                BigDecimal.valueOf(number + each, 2)))
                        .toList());
    }

    static String idOf(int number) {
        return "invoice-" + number;
    }

    static String customerOf(int number) {
        return "customer-" + number % CUSTOMERS;
    }

    @Override
    public Optional<String> partitionKey() {
        return Optional.of(customer);
    }

    public enum Unit {
        PIECE,
        KILOGRAM
    }

    public record Position(String article, Unit unit, BigDecimal price) {}

    /** The same values in a class, which is read back and compared each time that it is fired. */
    public static class AsClass implements DomainEvent {
        public String eventId;
        public Instant occurredAt;
        public String customer;
        public String name;
        public LocalDate due;
        public List<Position> positions;

        static AsClass of(Invoiced values) {
            AsClass event = new AsClass();
            event.eventId = values.eventId;
            event.occurredAt = values.occurredAt;
            event.customer = values.customer;
            event.name = values.name;
            event.due = values.due;
            event.positions = values.positions;
            return event;
        }

        @Override
        public String eventId() {
            return eventId;
        }

        @Override
        public Instant occurredAt() {
            return occurredAt;
        }

        @Override
        public Optional<String> partitionKey() {
            return Optional.of(customer);
        }
    }

    /** An earlier version, which had no due date. */
    public record Old(
            String eventId, Instant occurredAt, int number, String customer, String name, List<Position> positions)
            implements DomainEvent {
        static Old of(Invoiced values) {
            return new Old(
                    values.eventId, values.occurredAt, values.number, values.customer, values.name, values.positions);
        }

        @Override
        public Optional<String> partitionKey() {
            return Optional.of(customer);
        }
    }
}
