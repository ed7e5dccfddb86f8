package io.outboxee.internal.platform.listener;

import io.outboxee.internal.consume.listener.CarriedContext;
import io.outboxee.internal.platform.FiringPermit;
import io.outboxee.internal.write.Transactions;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Prepares one of the outbox's threads for the application's code, and cleans up after it. */
public final class DeliveryScope implements Surroundings {

    private final BeanManager beans;
    private final Bean<RequestContextController> controllers;
    private final Transactions transactions;
    // Controllers are reused between calls, since making one costs half as much as decoding a payload.
    private final Queue<RequestContextController> idle = new ConcurrentLinkedQueue<>();

    @SuppressWarnings("unchecked") // The bean was looked up by this type.
    public DeliveryScope(BeanManager beans, Transactions transactions) {
        this.beans = beans;
        this.transactions = transactions;
        controllers = (Bean<RequestContextController>) beans.resolve(beans.getBeans(RequestContextController.class));
    }

    /** Runs the work in a request context of its own, and leaves the thread outside any transaction. */
    @Override
    public void run(CarriedContext.Work work) throws Exception {
        RequestContextController request = Objects.requireNonNullElseGet(
                idle.poll(), () -> controllers.create(beans.createCreationalContext(controllers)));
        request.activate();
        try (FiringPermit unused = FiringPermit.grant()) {
            work.run();
        } finally {
            try {
                request.deactivate();
                idle.add(request);
            } finally {
                transactions.rollBackLeftover();
            }
        }
    }
}
