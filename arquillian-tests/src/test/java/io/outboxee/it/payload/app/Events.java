package io.outboxee.it.payload.app;

import io.outboxee.EventType;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import java.time.Instant;
import java.time.Year;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

/** Event classes as people write them, most with a flaw. */
public final class Events {

    /** In every value that a finding must not quote. */
    public static final String SECRET = "4111-secret";

    private Events() {}

    /** A value of the class with this simple name. */
    static Object sample(String name) {
        return switch (name) {
            case "Paid" -> new Paid(new Card());
            case "PaidPlainly" -> new Paid(new Payment());
            case "Placed" -> new Placed();
            case "Noted" -> new Noted(new Address(SECRET));
            case "Box" -> Box.of(new Phone(SECRET));
            case "Stamped" -> new Stamped(new Money(5));
            case "Audited" -> new Audited();
            case "Relayed" -> new Relayed(List.of(new Audited()));
            case "AuditedView" -> new AuditedView();
            case "AuditedParcel" -> new AuditedParcel();
            case "RelayedParcel" -> new RelayedParcel();
            case "Created", "CreatedByHand" -> new Billing.Created(SECRET);
            case "Closed" -> new Billing.Closed("7");
            case "Opened" -> new Billing.Opened("7");
            case "Voided" -> new Billing.Voided(SECRET);
            case "AccountOpened" -> new AccountOpened();
            case "AccountClosed" -> new AccountClosed();
            case "Truck" -> new Truck(3);
            case "Express" -> new Express();
            case "Priced" -> new Priced(Currency.getInstance("EUR"), Locale.CANADA_FRENCH, Year.of(2026));
            case "Changed" -> new Changed<>(new Address("Mill Lane"));
            case "Sound" -> Sound.of(21);
            case "Guarded" -> new Guarded();
            default -> throw new IllegalStateException("No sample " + name);
        };
    }

    public static class Payment {
        public int cents = 100;
    }

    public static class Card extends Payment {
        public String number = SECRET;
    }

    @EventType
    public record Paid(Payment payment) {}

    @EventType
    public static class Placed {
        private final UUID id = UUID.randomUUID();
        public String orderId = SECRET;

        public UUID getId() {
            return id;
        }
    }

    public record Address(String street) {}

    public record Phone(String number) {}

    @EventType
    public record Noted(Object detail) {}

    @EventType
    public static class Box<T> {
        public T content;

        static Box<Phone> of(Phone phone) {
            Box<Phone> box = new Box<>();
            box.content = phone;
            return box;
        }
    }

    /** Has an adapter. */
    public static final class Money {
        final long cents;

        Money(long cents) {
            this.cents = cents;
        }
    }

    public static class Letter {
        private String text = SECRET;

        @Override
        public String toString() {
            return text;
        }
    }

    @EventType
    public record Sealed(Money postage, Letter letter) {}

    @EventType
    public static class AccountEvent {}

    public static class AccountOpened extends AccountEvent {}

    public static class AccountClosed extends AccountEvent {}

    @EventType("vehicle")
    @JsonbTypeInfo(@JsonbSubtype(alias = "truck", type = Truck.class))
    public interface Vehicle {}

    public record Truck(int axles) implements Vehicle {}

    @EventType
    public static class Parcel {
        public int grams = 500;
    }

    public static class Express extends Parcel {}

    public static class AuditedParcel extends Parcel {}

    public static class RelayedParcel extends Parcel {}

    @EventType
    public record Stamped(Money postage) {}

    /** Only a listener that takes the envelope hears it. */
    @EventType
    public static class Audited {
        public int amount = 1;
        private String reason = SECRET;

        @Override
        public String toString() {
            return reason;
        }
    }

    /** Only the relay takes it. */
    @EventType
    public record Relayed(List<Audited> entries) {}

    /** Is written whole, but could not be read back. */
    @EventType
    public static class AuditedView {
        private final Changed<Object> change = new Changed<>(Map.of("count", 7));

        public Changed<Object> getChange() {
            return change;
        }
    }

    /** Fires events whose type names are those of {@link Shipping}'s. */
    public static final class Billing {
        private Billing() {}

        @EventType
        public record Created(String invoice) {}

        @EventType("order.closed")
        public record Closed(String order) {}

        @EventType
        public record Opened(String order) {}

        @EventType("Cancelled")
        public record Voided(String invoice) {}
    }

    public static final class Shipping {
        private Shipping() {}

        public record Created(String parcel) {}

        @EventType("order.closed")
        public record Closed(String order) {}

        @EventType(aliases = "Opened")
        public record Started(String order) {}

        public record Cancelled(String parcel) {}
    }

    @EventType
    public record Priced(Currency value, Locale locale, Year year) {}

    @EventType
    public record Changed<T>(T value) {}

    public interface Method {}

    @EventType
    public static class Chosen {
        public Method method;
    }

    /** Has a derived getter, a transient field and no equals. */
    @EventType
    public static class Sound {
        public int half;

        @JsonbTransient
        public String cache;

        static Sound of(int half) {
            Sound sound = new Sound();
            sound.half = half;
            sound.cache = SECRET;
            return sound;
        }

        public int getWhole() {
            return 2 * half;
        }
    }

    @EventType
    public record Guarded() {}

    public record FromPhp(Map<String, String> labels, List<String> tags, Long total, Instant at) {}
}
