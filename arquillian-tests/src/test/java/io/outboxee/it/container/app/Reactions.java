package io.outboxee.it.container.app;

import io.outboxee.EventEnvelope;
import io.outboxee.EventListener;
import io.outboxee.EventPublisher;
import io.outboxee.EventType;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Resource;
import jakarta.ejb.Local;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import jakarta.transaction.UserTransaction;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Listeners of every kind. Each hears the event type that says what it does. */
public final class Reactions {

    private Reactions() {}

    public sealed interface Payment {}

    @EventType("payment.taken")
    public record Taken(String reference) implements Payment {}

    @EventType
    public record Refunded(String reference) implements Payment {}

    @ApplicationScoped
    public static class Plain {

        @Inject
        Journal journal;

        @Inject
        EventPublisher publisher;

        @Inject
        UserTransaction transaction;

        @Inject
        PerRequest perRequest;

        @Inject
        Intercepted service;

        @EventListener
        void step(Step step) {
            journal.note(step.eventId(), step);
        }

        @EventListener
        void payment(EventEnvelope envelope, Payment payment) {
            String reference = payment instanceof Taken taken ? taken.reference() : ((Refunded) payment).reference();
            journal.note(reference, payment);
            journal.note(reference, envelope.eventType());
        }

        @EventListener("throws")
        void alwaysThrows(EventEnvelope event) {
            journal.note(event.eventId(), event.attempt());
            throw new IllegalStateException("out of \0 tea " + "x".repeat(100_000));
        }

        @EventListener("chain")
        void publishes(EventEnvelope event) {
            publisher.publish(Step.of(event.eventId() + "-next"));
        }

        @EventListener("context")
        void context(EventEnvelope event) {
            journal.note(event.eventId(), "tenant " + Tenants.CURRENT.get() + ", use " + perRequest.use());
        }

        @EventListener("fails-once.called-service")
        void callsAService(EventEnvelope event) {
            service.run(() -> workThenFailOnce(event, Reactions::refuse));
        }

        @EventListener("fails-once.left-open")
        void leavesOpen(EventEnvelope event) throws Exception {
            transaction.begin();
            Sql.main().work(event.eventId() + "-" + event.attempt());
            if (event.attempt() > 1) {
                transaction.commit();
            }
        }
    }

    @RequestScoped
    public static class PerRequest {
        private int uses;

        int use() {
            return ++uses;
        }
    }

    @RequestScoped
    @Transactional
    public static class OwnTransactions {

        @Resource
        TransactionSynchronizationRegistry registry;

        @EventListener("fails-once.cdi-throws")
        public void throwsOnce(EventEnvelope event) {
            workThenFailOnce(event, Reactions::refuse);
        }

        @EventListener("fails-once.cdi-new")
        @Transactional(Transactional.TxType.REQUIRES_NEW)
        public void throwsOnceInANewOne(EventEnvelope event) {
            workThenFailOnce(event, Reactions::refuse);
        }

        @EventListener("fails-once.cdi-marks")
        public void marksOnce(EventEnvelope event) {
            workThenFailOnce(event, registry::setRollbackOnly);
        }

        @EventListener(value = "fails-once.idempotent-throws", id = "idempotent-throws", idempotent = true)
        public void idempotentThrowsOnce(EventEnvelope event) {
            workThenFailOnce(event, Reactions::refuse);
        }
    }

    @Local
    public interface Handles<T> {
        void handle(T event);
    }

    @Dependent
    public static class ShortLived {

        @Inject
        Journal journal;

        private String id;

        @EventListener("k?nd[a-z]")
        void handle(Map<String, Object> payload, EventEnvelope event) {
            id = event.eventId();
            journal.note(id, "dependent " + payload);
        }

        @PreDestroy
        void destroyed() {
            journal.note(id, "destroyed");
        }
    }

    @ApplicationScoped
    public static class Twins {

        private final CountDownLatch both = new CountDownLatch(2);

        @EventListener(value = "twin", order = -1)
        void meet(EventEnvelope event) throws Exception {
            both.countDown();
            if (!both.await(30, TimeUnit.SECONDS)) {
                throw new IllegalStateException("The twin has not come");
            }
        }

        @EventListener(value = "twin", id = "once", idempotent = true)
        void once(EventEnvelope event) {
            Sql.main().work(event.eventId());
            // Keeps the entry uncommitted while the twin, released at the same moment, tries for it.
            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
        }
    }

    static void workThenFailOnce(EventEnvelope event, Runnable failure) {
        Sql.main().work(event.eventId() + "-" + event.attempt());
        if (event.attempt() == 1) {
            failure.run();
        }
    }

    static void refuse() {
        throw new IllegalStateException("not this time");
    }
}
