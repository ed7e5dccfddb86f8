package io.outboxee.internal.platform.payara;

import io.outboxee.internal.write.Transactions;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.Status;
import jakarta.transaction.Transactional;
import java.io.Serializable;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@code @Transactional} hold on the outbox's threads. On a thread that a session bean has started, Payara begins
 * the transaction but enlists no connection in it, so a listener's JDBC would auto-commit. Passing through the {@code
 * TransactionLender} mends that. On all other threads these interceptors do nothing.
 */
public abstract class Enlistment implements Serializable {

    private static final long serialVersionUID = 1L;
    private static final ThreadLocal<Transactions> OF_THREAD = new ThreadLocal<>();

    /** Wraps the whole life of one of the outbox's threads. */
    public static Runnable during(Runnable thread, Transactions transactions) {
        return () -> {
            OF_THREAD.set(transactions);
            try {
                thread.run();
            } finally {
                OF_THREAD.remove();
            }
        };
    }

    /** For work in a WAR's context, which needs no help, and which the session bean's own would hide. */
    public static void without(Runnable work) {
        Transactions transactions = OF_THREAD.get();
        OF_THREAD.remove();
        try {
            work.run();
        } finally {
            OF_THREAD.set(transactions);
        }
    }

    /** Makes the call so that the connections it opens join this thread's transaction, if it has one. */
    public static <T extends @Nullable Object> T around(Callable<T> call) throws Exception {
        Transactions transactions = OF_THREAD.get();
        if (transactions == null || transactions.registry().getTransactionStatus() != Status.STATUS_ACTIVE) {
            return call.call();
        }
        return transactions.callEnlisted(call);
    }

    @AroundInvoke
    protected @Nullable Object enlist(InvocationContext call) throws Exception {
        return around(call::proceed);
    }

    @Interceptor
    @Transactional
    @Priority(Interceptor.Priority.LIBRARY_BEFORE)
    public static class Required extends Enlistment {
        private static final long serialVersionUID = 1L;
    }

    @Interceptor
    @Transactional(Transactional.TxType.REQUIRES_NEW)
    @Priority(Interceptor.Priority.LIBRARY_BEFORE)
    public static class RequiresNew extends Enlistment {
        private static final long serialVersionUID = 1L;
    }
}
