package io.outboxee.internal.write;

import io.outboxee.internal.payload.EventClass;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.inject.Inject;
import jakarta.interceptor.Interceptor;
import java.lang.System.Logger.Level;

/** Where CDI's events enter the outbox. It hears them all, as an event class need not be in any bean archive. */
@ApplicationScoped
public class EventObservers {

    private static final System.Logger LOG = System.getLogger(EventObservers.class.getName());

    @Inject
    EventWriter writer;

    // First, so that an event is stored ahead of those that its other observers fire.
    void stage(@Observes @Priority(Interceptor.Priority.PLATFORM_BEFORE) Object event) {
        EventClass type = writer.classOf(event);
        if (type.stored()) {
            writer.write(event, type);
        }
    }

    void write(@Observes(during = TransactionPhase.BEFORE_COMPLETION) StagedEvents staged) {
        staged.writeEarly();
    }

    void refuse(@ObservesAsync Object event) {
        if (writer.classOf(event).stored()) {
            throw refusalOfAsync(event);
        }
    }

    /** It is logged too, as few callers look at the outcome of {@code fireAsync}. */
    public static IllegalStateException refusalOfAsync(Object event) {
        String reason = event.getClass().getName()
                + " was not stored: fireAsync leaves the transaction behind. Use fire; delivery is asynchronous anyway";
        LOG.log(Level.ERROR, reason);
        return new IllegalStateException(reason);
    }
}
