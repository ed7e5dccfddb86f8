package io.outboxee.internal.platform;

import org.jspecify.annotations.Nullable;

/**
 * Lets this thread fire events with no transaction, until it is closed. It is for code that runs because something has
 * committed. Anywhere else, such an event would be delivered although the work that it tells of may roll back.
 */
public final class FiringPermit implements AutoCloseable {

    private static final ThreadLocal<FiringPermit> INNERMOST = new ThreadLocal<>();

    private final @Nullable FiringPermit outer = INNERMOST.get();
    private final boolean granted;
    private final boolean followsRollback;

    private FiringPermit(boolean granted, boolean followsRollback) {
        this.granted = granted;
        this.followsRollback = followsRollback;
    }

    public static FiringPermit grant() {
        return new FiringPermit(true, followsRollback()).open();
    }

    /** For code that runs because something has rolled back, even if it does so within a permit. */
    static FiringPermit refuse() {
        return new FiringPermit(isGranted(), true).open();
    }

    private FiringPermit open() {
        INNERMOST.set(this);
        return this;
    }

    static boolean isGranted() {
        FiringPermit open = INNERMOST.get();
        return open != null && open.granted;
    }

    static boolean followsRollback() {
        FiringPermit open = INNERMOST.get();
        return open != null && open.followsRollback;
    }

    @Override
    public void close() {
        if (outer == null) {
            INNERMOST.remove();
        } else {
            INNERMOST.set(outer);
        }
    }
}
