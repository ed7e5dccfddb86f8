package io.outboxee.internal.platform;

import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;
import jakarta.enterprise.inject.spi.configurator.ObserverMethodConfigurator;
import java.lang.ref.WeakReference;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Grants a {@link FiringPermit} to the application's observers that follow a commit, and refuses it to those that follow a
 * rollback. JTA cannot always tell them apart: Payara takes a local transaction off its thread before it calls them, so a
 * rollback looks like no transaction at all.
 */
public class ObserverExtension implements Extension {

    /** The event whose transaction has just failed on this thread. */
    private static final ThreadLocal<WeakReference<Object>> FAILED = new ThreadLocal<>();

    private final Queue<ObserverMethod<?>> afterCompletion = new ConcurrentLinkedQueue<>();

    <T> void observer(@Observes ProcessObserverMethod<T, ?> found) {
        ObserverMethod<T> observer = found.getObserverMethod();
        TransactionPhase phase = observer.getTransactionPhase();
        if (phase == TransactionPhase.IN_PROGRESS || phase == TransactionPhase.BEFORE_COMPLETION) {
            return;
        }
        if (phase == TransactionPhase.AFTER_COMPLETION) {
            afterCompletion.add(observer);
        }
        found.configureObserverMethod().notifyWith(event -> {
            boolean failed = phase == TransactionPhase.AFTER_COMPLETION
                    ? hasFailed(event.getEvent())
                    : phase == TransactionPhase.AFTER_FAILURE;
            try (FiringPermit unused = failed ? FiringPermit.refuse() : FiringPermit.grant()) {
                observer.notify(event);
            }
        });
    }

    private static boolean hasFailed(Object event) {
        WeakReference<Object> failed = FAILED.get();
        return failed != null && failed.refersTo(event);
    }

    /**
     * An {@code AFTER_COMPLETION} observer is not told the outcome, so two of ours go first and note it. With no transaction
     * both run, and success wins.
     */
    void noteOutcomes(@Observes AfterBeanDiscovery discovery) {
        for (ObserverMethod<?> observer : afterCompletion) {
            ahead(discovery, observer, TransactionPhase.AFTER_FAILURE, 2)
                    .notifyWith(event -> FAILED.set(new WeakReference<>(event.getEvent())));
            ahead(discovery, observer, TransactionPhase.AFTER_SUCCESS, 1).notifyWith(event -> FAILED.remove());
        }
    }

    private static ObserverMethodConfigurator<Object> ahead(
            AfterBeanDiscovery discovery, ObserverMethod<?> observer, TransactionPhase phase, int lead) {
        return discovery
                .addObserverMethod()
                .beanClass(observer.getBeanClass())
                .observedType(observer.getObservedType())
                .qualifiers(observer.getObservedQualifiers())
                .transactionPhase(phase)
                .priority(observer.getPriority() - lead);
    }
}
