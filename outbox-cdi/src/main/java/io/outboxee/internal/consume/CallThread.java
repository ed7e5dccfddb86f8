package io.outboxee.internal.consume;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Confines interrupts to one call, so that a late or uncleared interrupt cannot fail the thread's next call. */
final class CallThread {
    private @Nullable Thread thread;
    private boolean interrupted;

    <T> T run(Supplier<T> call) {
        enter();
        try {
            return call.get();
        } finally {
            leave();
        }
    }

    synchronized void interrupt() {
        interrupted = true;
        if (thread != null) {
            thread.interrupt();
        }
    }

    private synchronized void enter() {
        thread = Thread.currentThread();
        if (interrupted) {
            thread.interrupt();
        }
    }

    private synchronized void leave() {
        thread = null;
        Thread.interrupted();
    }
}
