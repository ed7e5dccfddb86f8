package io.outboxee.internal.write;

/**
 * Knows that this thread is in an {@code AFTER_FAILURE} observer. JTA cannot always tell: Payara takes a local
 * transaction off its thread before it calls those, so a rollback looks like no transaction at all.
 */
public final class AfterFailure {

    private static final ThreadLocal<Boolean> OBSERVING = new ThreadLocal<>();

    private AfterFailure() {}

    public static void observe(Runnable observer) {
        boolean outermost = !isObserving();
        OBSERVING.set(true);
        try {
            observer.run();
        } finally {
            if (outermost) {
                OBSERVING.remove();
            }
        }
    }

    static boolean isObserving() {
        return OBSERVING.get() != null;
    }
}
