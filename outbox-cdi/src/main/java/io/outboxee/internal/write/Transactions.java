package io.outboxee.internal.write;

import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * The server's JTA.
 *
 * @param user for the outbox's own threads alone
 */
public record Transactions(
        TransactionSynchronizationRegistry registry, UserTransaction user, TransactionLender lender) {

    /** An open transaction would swallow the work of every later delivery on this thread. True if there was one. */
    public boolean rollBackLeftover() throws SystemException {
        if (registry.getTransactionStatus() == Status.STATUS_NO_TRANSACTION) {
            return false;
        }
        user.rollback();
        return true;
    }

    /** Runs the application's code through the lender, so that the connections it opens join this thread's transaction. */
    public <T extends @Nullable Object> T callEnlisted(Callable<T> call) throws Exception {
        ClassLoader callers = Thread.currentThread().getContextClassLoader();
        // The task carries an exception past the session bean, which would wrap it and overrule dontRollbackOn.
        FutureTask<T> task = new FutureTask<>(call);
        lender.inCallersTransaction(() -> {
            // In an EAR, the session bean has put its own module's class loader on the thread.
            Thread thread = Thread.currentThread();
            ClassLoader beans = thread.getContextClassLoader();
            thread.setContextClassLoader(callers);
            task.run();
            thread.setContextClassLoader(beans);
            return task;
        });
        try {
            return task.get();
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof Error error) {
                throw error;
            }
            throw failure.getCause() instanceof Exception cause ? cause : failure;
        }
    }
}
