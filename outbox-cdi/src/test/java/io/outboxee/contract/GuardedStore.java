package io.outboxee.contract;

import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.RowOperations;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.subscription.registry.Registry;
import java.lang.reflect.Method;
import java.sql.SQLException;

/** Shows a guard the gaps before and after each of a node's operations on its store, where anything may happen. */
final class GuardedStore {
    private final Guard guard;
    private final String indivisible;
    private int depth;

    private GuardedStore(Guard guard, boolean locksRows) {
        this.guard = guard;
        // Others would wait for ever for the locks of a database's transaction that was suspended.
        indivisible = locksRows ? "inTransaction" : "atomically";
    }

    static Store of(Store store, boolean locksRows, Guard guard) {
        return new GuardedStore(guard, locksRows).wrap(Store.class, store);
    }

    private <T> T wrap(Class<T> type, Object target) {
        return Connections.intercept(type, (method, arguments) -> {
            Object result = method.getExceptionTypes().length > 0
                    ? operate(target, method, arguments)
                    : Connections.call(target, method, arguments);
            Class<?> returned = method.getReturnType();
            return returned.isInterface() && returned.getPackage().equals(Store.class.getPackage())
                    ? wrap(returned, result)
                    : result;
        });
    }

    private Object operate(Object target, Method method, Object[] arguments) throws Throwable {
        String name = method.getName();
        if (arguments != null && arguments[0] instanceof RowTable.RowWork<?> work) {
            arguments[0] = (RowTable.RowWork<Object>) rows -> work.run(wrap(RowOperations.class, rows));
        }
        if (arguments != null && arguments[0] instanceof ClaimRequest request) {
            guard.claims(request);
        }
        gap(name);
        // The simulation interrupts a thread only to cut short a wait in real time, which a pool must not notice.
        boolean interrupted = Thread.interrupted();
        int nesting = name.equals(indivisible) ? 1 : 0;
        depth += nesting;
        Object result;
        try {
            result = Connections.call(target, method, arguments);
        } finally {
            depth -= nesting;
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        if (target instanceof SubscriptionStore && name.equals("save") && result.equals(true)) {
            guard.saved((Registry) arguments[1]);
        }
        gap(name);
        return result;
    }

    private void gap(String operation) throws SQLException {
        if (depth == 0) {
            guard.inGap(operation);
        }
    }

    /** What the simulation does to a node's work on the store, and learns from it. */
    interface Guard {
        /** It may suspend the thread. If it throws after an operation, that has happened, but its answer is lost. */
        void inGap(String operation) throws SQLException;

        default void claims(ClaimRequest request) {}

        default void saved(Registry registry) {}
    }
}
