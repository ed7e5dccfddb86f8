package io.outboxee.internal.consume;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The thread of one call. An interrupt reaches it only during that call, and none that the call leaves behind fails the next. */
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
