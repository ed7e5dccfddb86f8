package io.outboxee.internal.platform;

import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;

/**
 * Gives a {@link FiringPermit} to the observers that can follow a commit. One that follows a rollback is refused all the
 * same, by the status of its transaction.
 */
public class AfterCommitExtension implements Extension {

    <T> void observer(@Observes ProcessObserverMethod<T, ?> found) {
        ObserverMethod<T> observer = found.getObserverMethod();
        TransactionPhase phase = observer.getTransactionPhase();
        if (phase == TransactionPhase.AFTER_SUCCESS || phase == TransactionPhase.AFTER_COMPLETION) {
            found.configureObserverMethod().notifyWith(event -> {
                try (FiringPermit unused = FiringPermit.grant()) {
                    observer.notify(event);
                }
            });
        }
    }
}
