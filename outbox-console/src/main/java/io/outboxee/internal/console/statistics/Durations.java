package io.outboxee.internal.console.statistics;

import java.util.Map;
import java.util.TreeMap;

/** A histogram of durations, as counts by bucket. It has eight buckets to each doubling, and so is right to 5 %. */
public final class Durations {

    private static final double BUCKETS_PER_E = 8 / Math.log(2);

    private Durations() {}

    public static int bucket(long micros) {
        return (int) Math.round(Math.log((double) Math.max(1, micros)) * BUCKETS_PER_E);
    }

    /** The milliseconds that this share of the durations do not exceed, or 0 if there are none. */
    public static double quantile(Map<Integer, Long> counts, double share) {
        long left = (long)
                Math.ceil(counts.values().stream().mapToLong(Long::longValue).sum() * share);
        for (Map.Entry<Integer, Long> bucket : new TreeMap<>(counts).entrySet()) {
            left -= bucket.getValue();
            if (left <= 0) {
                return Math.exp(bucket.getKey() / BUCKETS_PER_E) / 1000;
            }
        }
        return 0;
    }
}
