package io.outboxee.internal.engine;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Rows that go one after another: one claim's run of a key, or a single row without a key. */
final class Lane {

    /** Those whose call has not started. Guarded by {@link Holdings}. */
    final Deque<Held> waiting = new ArrayDeque<>(1);

    /** The ids of those that have been delivered. Likewise. */
    final List<Long> delivered = new ArrayList<>(0);
}
