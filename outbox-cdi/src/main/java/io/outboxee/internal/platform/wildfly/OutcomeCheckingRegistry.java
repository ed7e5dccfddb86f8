package io.outboxee.internal.platform.wildfly;

import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * Tells a synchronization {@code STATUS_UNKNOWN} when a commit has failed with an unknown outcome, as when the database
 * crashes during it. WildFly's transaction manager, Narayana, says {@code STATUS_COMMITTED} then. An aggregate would forget
 * events that were never stored, and the provider {@code memory} would deliver those of a transaction that rolled back.
 * JTA offers a synchronization no other way to learn the outcome, so this asks Narayana.
 */
public final class OutcomeCheckingRegistry implements TransactionSynchronizationRegistry {

    private static final String NARAYANA_TRANSACTION = "com.arjuna.ats.arjuna.coordinator.BasicAction";

    /** Its {@code ActionStatus.COMMITTED}. */
    private static final Integer NARAYANA_COMMITTED = 7;

    private final TransactionSynchronizationRegistry registry;
    private final Method currentTransaction;
    private final Method statusOfTransaction;

    private OutcomeCheckingRegistry(TransactionSynchronizationRegistry registry, Class<?> transaction)
            throws NoSuchMethodException {
        this.registry = registry;
        currentTransaction = transaction.getMethod("Current");
        statusOfTransaction = transaction.getMethod("status");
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
                boolean inDoubt = status == Status.STATUS_COMMITTED
                        && transaction != null
                        && !NARAYANA_COMMITTED.equals(call(statusOfTransaction, transaction));
                synchronization.afterCompletion(inDoubt ? Status.STATUS_UNKNOWN : status);
            }
        });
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
    public int getTransactionStatus() {
        return registry.getTransactionStatus();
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
