package io.outboxee.it.container.app;

import io.outboxee.spi.JsonbCustomizer;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.json.bind.JsonbConfig;
import jakarta.json.bind.adapter.JsonbAdapter;

/** JSON-B can do nothing with it but through the application's customizer. */
public final class Money {

    private final long cents;

    private Money(long cents) {
        this.cents = cents;
    }

    public static Money cents(long cents) {
        return new Money(cents);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Money money && money.cents == cents;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(cents);
    }

    @ApplicationScoped
    public static class Customizer implements JsonbCustomizer {
        @Override
        public void customize(JsonbConfig config) {
            config.withAdapters(new Adapter());
        }
    }

    public static class Adapter implements JsonbAdapter<Money, Long> {
        @Override
        public Long adaptToJson(Money money) {
            return money.cents;
        }

        @Override
        public Money adaptFromJson(Long cents) {
            return new Money(cents);
        }
    }
}
