package io.outboxee.benchmark.report;

import java.util.List;

/** The median of some values, with the least and the greatest. */
public record Spread(double median, double least, double greatest) {

    public static Spread of(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        int size = sorted.size();
        return new Spread((sorted.get((size - 1) / 2) + sorted.get(size / 2)) / 2, sorted.get(0), sorted.get(size - 1));
    }

    /** The least value that 99 in 100 do not exceed. */
    public static double p99(List<Double> values) {
        return values.stream().sorted().toList().get((values.size() * 99 + 99) / 100 - 1);
    }
}
