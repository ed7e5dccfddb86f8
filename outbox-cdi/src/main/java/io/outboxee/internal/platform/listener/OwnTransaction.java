package io.outboxee.internal.platform.listener;

import io.outboxee.internal.consume.CommitGuard;
import jakarta.annotation.Priority;
import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.io.Serializable;
import java.lang.annotation.Annotation;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Makes the transaction of one listener call end as the call counts: a call that fails commits nothing, and one that has
 * committed is delivered. Left to itself, a container commits after a checked exception, after one that is listed in
 * {@code dontRollbackOn} and, on Payara, after an {@code Error}; each retry would then repeat the listener's writes. It
 * also lets a call return as if all were well when it has rolled back a transaction that was marked for rollback.
 */
public final class OwnTransaction implements Synchronization, AutoCloseable {

    private static final ThreadLocal<OwnTransaction> EXPECTED = new ThreadLocal<>();

    private final TransactionSynchronizationRegistry registry;
    private final CommitGuard guard;
    private boolean begun;

    OwnTransaction(TransactionSynchronizationRegistry registry, CommitGuard guard) {
        this.registry = registry;
        this.guard = guard;
    }

    /** Watches the transaction that the container begins for the next call of a {@link Watched} method on this thread. */
    static OwnTransaction expect(TransactionSynchronizationRegistry registry, CommitGuard guard) {
        OwnTransaction watch = new OwnTransaction(registry, guard);
        EXPECTED.set(watch);
        return watch;
    }

    /**
     * Calls a listener method inside the transaction that was just begun for it. When the application calls that method
     * itself, no delivery is expected, and the container's rules apply. Public for the test kit, which has no interceptors.
     */
    public static <T extends @Nullable Object> T watch(Callable<T> method) throws Exception {
        OwnTransaction expected = EXPECTED.get();
        if (expected == null) {
            return method.call();
        }
        expected.close();
        expected.attach();
        try {
            return method.call();
        } catch (Throwable failure) {
            expected.preventCommit();
            throw failure;
        }
    }

    /** Follows this thread's transaction to its end. */
    void attach() {
        int status = registry.getTransactionStatus();
        begun = status != Status.STATUS_NO_TRANSACTION;
        if (status == Status.STATUS_ACTIVE) {
            registry.registerInterposedSynchronization(this);
        }
    }

    /** Whether the call had a transaction that has not committed. */
    boolean isUncommitted() {
        return begun && !guard.hasCommitted();
    }

    @Override
    public void beforeCompletion() {
        if (!guard.mayCommit()) {
            registry.setRollbackOnly();
        }
    }

    @Override
    public void afterCompletion(int status) {
        if (status == Status.STATUS_COMMITTED) {
            guard.committed();
        }
    }

    @Override
    public void close() {
        EXPECTED.remove();
    }

    // Marking a transaction that the server has already rolled back would throw, and hide the listener's failure.
    private void preventCommit() {
        if (registry.getTransactionStatus() == Status.STATUS_ACTIVE) {
            registry.setRollbackOnly();
        }
    }

    /** The extension puts it on each listener that has a container-managed transaction. */
    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE, ElementType.METHOD})
    public @interface Watched {}

    public static Annotation watched() {
        return new WatchedLiteral();
    }

    @SuppressWarnings("BadAnnotationImplementation") // AnnotationLiteral has equals and hashCode.
    private static final class WatchedLiteral extends AnnotationLiteral<Watched> implements Watched {
        private static final long serialVersionUID = 1L;
    }

    /** Runs directly inside the interceptor of {@code @Transactional}, so that it sees what later ones throw too. */
    @Watched
    @Interceptor
    @Priority(Interceptor.Priority.PLATFORM_BEFORE + 201)
    public static class Watcher implements Serializable {

        private static final long serialVersionUID = 1L;

        @AroundInvoke
        Object intercept(InvocationContext call) throws Exception {
            return watch(call::proceed);
        }
    }
}
