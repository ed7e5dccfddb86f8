package io.outboxee.internal.engine;

import java.util.ArrayDeque;
import java.util.Deque;

/** Rows that go one after another: one claim's run of a key, or a single row without a key. */
final class Lane {

    /** Those whose call has not started. Guarded by {@link Holdings}. */
    final Deque<Held> waiting = new ArrayDeque<>(1);
}
