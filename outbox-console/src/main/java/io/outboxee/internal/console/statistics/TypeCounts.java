package io.outboxee.internal.console.statistics;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts events by type. An application may put ids into its types, so there is a limit to how many are told apart. */
final class TypeCounts {

    private static final int MOST_TYPES = 100;
    private static final String OTHERS = "(other types)";

    private final Map<String, LongAdder> counts = new ConcurrentHashMap<>();

    void add(String type) {
        LongAdder count = counts.get(type);
        if (count == null) {
            count = counts.computeIfAbsent(counts.size() < MOST_TYPES ? type : OTHERS, unused -> new LongAdder());
        }
        count.increment();
    }

    Map<String, Long> counts() {
        Map<String, Long> all = new HashMap<>();
        counts.forEach((type, count) -> all.put(type, count.sum()));
        return all;
    }
}
