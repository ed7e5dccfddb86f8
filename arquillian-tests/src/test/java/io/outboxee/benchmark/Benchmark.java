package io.outboxee.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.benchmark.db.Address;
import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.measures.Measure;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.report.Machine;
import io.outboxee.benchmark.report.Piece;
import io.outboxee.benchmark.report.Results;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.Console;
import io.outboxee.benchmark.rig.Options;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * What {@code mvn -Pbenchmark} runs; see docs/performance.md. A missed target is only printed. The build fails if a
 * measure breaks down, or a contender loses, repeats or reorders an event.
 */
class Benchmark {

    private final Options options = Options.read(System.getProperties(), System.getenv());
    private final Results results = new Results(options.results());
    private final List<String> failures = new ArrayList<>();

    @Test
    void measure() throws IOException, SQLException {
        Console.say("Benchmark with %s", options.describe());
        for (Address address : options.databases()) {
            List<Measure> measures = Measure.chosen(options.measures(), address.driver());
            if (!measures.isEmpty()) {
                try (Arena arena = new Arena(options, address)) {
                    arena.node();
                    for (Measure measure : measures) {
                        results.save(take(measure, arena));
                    }
                }
            }
        }
        List<Results.Wanted> all = Arrays.stream(Measure.values())
                .map(measure -> new Results.Wanted(measure.toString(), measure.isForEveryDatabase()))
                .toList();
        System.out.println("\n" + results.report(all));
        Console.say("The table and the chart are in %s", results.folder());
        assertThat(failures).isEmpty();
    }

    private Piece take(Measure measure, Arena arena) {
        Database database = arena.database();
        String name = measure + " on " + database.name();
        Console.say("Measuring %s", name);
        long start = System.nanoTime();
        List<Figure> figures = List.of();
        String failure = "";
        try {
            figures = measure.take(arena);
        } catch (RuntimeException e) {
            e.printStackTrace(System.out);
            failure = e.toString().lines().findFirst().orElseThrow();
            failures.add(name + ": " + failure);
        }
        long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
        Console.say("%s took %d s", name, seconds);
        var setting = new Piece.Setting(Machine.hardware(), Machine.server(), database.describe(), options.describe());
        return new Piece(measure.toString(), database.name(), setting, options.isFull(), seconds, figures, failure);
    }
}
