package io.outboxee.contract;

import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** What has happened in a history, for whoever must find out why it failed. It also numbers the moments, as the clock often stands still. */
final class Journal {
    private final Clock clock;
    private final long start;
    private final List<Line> lines = new ArrayList<>();
    private long moment;

    Journal(Clock clock) {
        this.clock = clock;
        start = clock.millis();
    }

    /** Later than any before it. */
    long moment() {
        return ++moment;
    }

    /** The text is made only if somebody reads it. */
    void add(Object actor, Supplier<String> text) {
        lines.add(new Line(clock.millis() - start, actor, text));
    }

    List<String> lines() {
        return lines.stream()
                .map(line -> line.millis + " " + line.actor + " " + line.text.get())
                .toList();
    }

    private record Line(long millis, Object actor, Supplier<String> text) {}
}
