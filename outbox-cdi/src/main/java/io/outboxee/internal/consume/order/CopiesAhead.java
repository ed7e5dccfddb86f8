package io.outboxee.internal.consume.order;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** For the keys of one claim, the earliest unfinished copy in each of some queues. */
public final class CopiesAhead {
    private final Map<List<String>, Long> firstOutboxIds = new HashMap<>();

    public boolean isEmpty() {
        return firstOutboxIds.isEmpty();
    }

    /** The outbox id of the key's earliest copy in that queue, or {@link Long#MAX_VALUE} if there is none. */
    public long first(String queue, @Nullable String key) {
        return key == null || firstOutboxIds.isEmpty()
                ? Long.MAX_VALUE
                : firstOutboxIds.getOrDefault(List.of(queue, key), Long.MAX_VALUE);
    }

    /** Takes note of a copy that has been read, or that is about to be made. */
    public void add(String queue, @Nullable String key, long outboxId) {
        if (key != null) {
            firstOutboxIds.merge(List.of(queue, key), outboxId, Math::min);
        }
    }
}
