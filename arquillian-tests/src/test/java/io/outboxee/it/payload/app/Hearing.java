package io.outboxee.it.payload.app;

import static io.outboxee.it.payload.app.Trigger.heard;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.spi.Downstream;
import io.outboxee.spi.JsonbCustomizer;
import io.outboxee.spi.SendResult;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Named;
import jakarta.json.bind.JsonbConfig;
import jakarta.json.bind.adapter.JsonbAdapter;
import java.util.Collections;
import java.util.List;

/** Listeners for the {@link Events} that can be read, a broker, and an adapter for one type. */
@ApplicationScoped
public class Hearing implements JsonbCustomizer {

    @Override
    public void customize(JsonbConfig config) {
        config.withAdapters(new Cents());
    }

    @EventListener
    void paid(Events.Paid event) {}

    @EventListener
    void placed(Events.Placed event) {}

    @EventListener
    void noted(Events.Noted event) {}

    @EventListener
    void box(Events.Box<Events.Address> event) {}

    @EventListener
    void stamped(Events.Stamped event) {
        heard("postage " + event.postage().cents);
    }

    @EventListener("Audited*")
    void audit(EventEnvelope event) {
        heard("the envelope " + event.payload());
    }

    @EventListener
    void created(Events.Shipping.Created event) {
        heard(event);
    }

    @EventListener
    void closed(Events.Shipping.Closed event) {
        heard(event);
    }

    @EventListener
    void started(Events.Shipping.Started event) {
        heard(event);
    }

    @EventListener
    void cancelled(Events.Shipping.Cancelled event) {}

    @EventListener
    void parcel(Events.Parcel event) {
        heard("a parcel");
    }

    @EventListener
    void vehicle(Events.Vehicle event) {
        heard(event);
    }

    @EventListener
    void priced(Events.Priced event) {
        heard(event);
    }

    @EventListener
    void sound(Events.Sound event) {
        heard("a sound " + event.getWhole());
    }

    @EventListener
    void fromPhp(Events.FromPhp event) {
        heard(event);
    }

    public abstract static class Handler<E extends Events.AccountEvent> {
        @EventListener
        public void on(E event) {
            heard("inherited " + event.getClass().getSimpleName());
        }
    }

    @ApplicationScoped
    public static class Openings extends Handler<Events.AccountOpened> {
        /** An overload, which leaves the inherited listener in force. */
        @EventListener(id = "closings")
        public void on(Events.AccountClosed event) {
            heard("overloaded " + event.getClass().getSimpleName());
        }
    }

    @ApplicationScoped
    @Named("logging")
    public static class LoggingDownstream implements Downstream {
        @Override
        public List<SendResult> send(List<EventEnvelope> events) {
            events.forEach(event -> heard("at the broker " + event.eventType()));
            return Collections.nCopies(events.size(), SendResult.accepted());
        }
    }

    public static class Cents implements JsonbAdapter<Events.Money, Long> {
        @Override
        public Long adaptToJson(Events.Money money) {
            return money.cents;
        }

        @Override
        public Events.Money adaptFromJson(Long cents) {
            return new Events.Money(cents);
        }
    }
}
