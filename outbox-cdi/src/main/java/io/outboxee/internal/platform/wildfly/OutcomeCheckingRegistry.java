package io.outboxee.internal.platform.wildfly;

import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.lang.reflect.Method;
import java.util.List;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * Says {@code STATUS_UNKNOWN} when a commit has failed with an unknown outcome, as when the database crashes during it.
 * WildFly's transaction manager, Narayana, says {@code STATUS_COMMITTED} then. A listener's call would count as delivered, an
 * aggregate would forget events that were never stored, and an {@code AFTER_SUCCESS} observer could announce work that rolled
 * back. JTA offers a synchronization no other way to learn the outcome, so this asks Narayana.
 */
public final class OutcomeCheckingRegistry implements TransactionSynchronizationRegistry {

    private static final String NARAYANA_TRANSACTION = "com.arjuna.ats.arjuna.coordinator.BasicAction";

    /** Its {@code ActionStatus.COMMITTED}. */
    private static final Integer NARAYANA_COMMITTED = 7;

    private final TransactionSynchronizationRegistry registry;
    private final Method currentTransaction;
    private final Method statusOfTransaction;
    private final Method failuresOfResources;

    private OutcomeCheckingRegistry(TransactionSynchronizationRegistry registry, Class<?> transaction)
            throws NoSuchMethodException {
        this.registry = registry;
        currentTransaction = transaction.getMethod("Current");
        statusOfTransaction = transaction.getMethod("status");
        failuresOfResources = transaction.getMethod("getDeferredThrowables");
    }

    /** On other servers, returns the registry itself. */
    public static TransactionSynchronizationRegistry around(TransactionSynchronizationRegistry registry) {
        try {
            return new OutcomeCheckingRegistry(
                    registry,
                    Class.forName(
                            NARAYANA_TRANSACTION, false, registry.getClass().getClassLoader()));
        } catch (ClassNotFoundException | NoSuchMethodException anotherServer) {
            return registry;
        }
    }

    @Override
    public void registerInterposedSynchronization(Synchronization synchronization) {
        Object transaction = call(currentTransaction, null);
        registry.registerInterposedSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {
                synchronization.beforeCompletion();
            }

            @Override
            public void afterCompletion(int status) {
                synchronization.afterCompletion(status == Status.STATUS_COMMITTED ? outcomeOf(transaction) : status);
            }
        });
    }

    @Override
    public int getTransactionStatus() {
        int status = registry.getTransactionStatus();
        return status == Status.STATUS_COMMITTED ? outcomeOf(call(currentTransaction, null)) : status;
    }

    // Where a driver's XAException has no error code, as MariaDB's, Narayana keeps it, and its own status says
    // "committed" too.
    private int outcomeOf(@Nullable Object transaction) {
        boolean committed = transaction == null
                || (NARAYANA_COMMITTED.equals(call(statusOfTransaction, transaction))
                        && call(failuresOfResources, transaction) instanceof List<?> failures
                        && failures.stream().allMatch(OutcomeCheckingRegistry::isFinishedByRecovery));
        return committed ? Status.STATUS_COMMITTED : Status.STATUS_UNKNOWN;
    }

    /** Narayana's status is "committed" after these only in the second of two phases, which its recovery repeats. */
    private static boolean isFinishedByRecovery(Object failure) {
        return failure instanceof XAException xa
                && (xa.errorCode == XAException.XAER_RMFAIL || xa.errorCode == XAException.XA_RETRY);
    }

    private static @Nullable Object call(Method method, @Nullable Object target) {
        try {
            return method.invoke(target);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("The transaction manager could not be asked about a transaction", failure);
        }
    }

    @Override
    public @Nullable Object getTransactionKey() {
        return registry.getTransactionKey();
    }

    @Override
    public void putResource(Object key, Object value) {
        registry.putResource(key, value);
    }

    @Override
    public @Nullable Object getResource(Object key) {
        return registry.getResource(key);
    }

    @Override
    public void setRollbackOnly() {
        registry.setRollbackOnly();
    }

    @Override
    public boolean getRollbackOnly() {
        return registry.getRollbackOnly();
    }
}
