package io.outboxee.internal.platform.liberty;

import io.outboxee.internal.store.Work;
import io.outboxee.internal.write.TransactionLender;
import jakarta.enterprise.concurrent.ContextService;
import java.sql.SQLException;
import java.util.concurrent.Executor;

/** Adapts the server's services to Open Liberty. Elsewhere it changes nothing. */
public final class Liberty {

    private Liberty() {}

    /**
     * Runs each task in place. Outside a JTA transaction, Liberty keeps a closed connection for its thread until the
     * "local transaction containment" ends, so each task gets one of its own. Call this where the threads get their
     * context.
     */
    public static Executor perTask(ContextService context) {
        return made(context) ? context.currentContextExecutor() : Runnable::run;
    }

    /** Liberty refuses a call of a session bean once the transaction is completing, and enlists connections without. */
    public static TransactionLender lender(TransactionLender bean, ContextService context) {
        return made(context) ? new DirectLender(bean) : bean;
    }

    /** Whether this object of the server's is one of Liberty's. */
    public static boolean made(Object service) {
        return service.getClass().getName().startsWith("com.ibm.ws.");
    }

    private record DirectLender(TransactionLender bean) implements TransactionLender {

        @Override
        public <T> T inCallersTransaction(Work<T> work) throws SQLException {
            return work.run();
        }

        @Override
        public <T> T inNewTransaction(Work<T> work) throws SQLException {
            return bean.inNewTransaction(work);
        }
    }
}
