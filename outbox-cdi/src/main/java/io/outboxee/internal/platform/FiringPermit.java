package io.outboxee.internal.platform;

/**
 * Lets this thread fire events with no transaction, until it is closed. It is for code that runs because something has
 * committed. Anywhere else, such an event would be delivered although the work that it tells of may roll back.
 */
public final class FiringPermit implements AutoCloseable {

    private static final ThreadLocal<Boolean> GRANTED = new ThreadLocal<>();

    private final boolean outermost = !isGranted();

    private FiringPermit() {}

    public static FiringPermit grant() {
        FiringPermit permit = new FiringPermit();
        GRANTED.set(true);
        return permit;
    }

    static boolean isGranted() {
        return GRANTED.get() != null;
    }

    @Override
    public void close() {
        if (outermost) {
            GRANTED.remove();
        }
    }
}
