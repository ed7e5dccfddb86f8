package io.outboxee.internal.consume;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One claim's rows of one key. A row without a key is a run by itself. */
final class Run {
    final HeldQueue queue;
    final List<HeldRow> rows = new ArrayList<>(1);

    /** Set if several subscriptions share the rows. A subscription that has not finished them by then gets copies. */
    final @Nullable Instant deadline;

    /** How many of its deliveries have no outcome yet. */
    int undecided;

    /** Whether the key's next rows may be claimed before these are settled. Not so once any of them needs a copy. */
    boolean mayBeContinued = true;

    /**
     * Whether one of its rows went to another claim before it could be copied. The later rows must then not be copied,
     * or their copies would overtake it.
     */
    volatile boolean broken;

    Run(HeldQueue queue, @Nullable Instant deadline) {
        this.queue = queue;
        this.deadline = deadline;
    }

    boolean isShared() {
        return deadline != null;
    }

    boolean isLate(Instant now) {
        return deadline != null && !now.isBefore(deadline);
    }
}
