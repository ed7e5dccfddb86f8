package io.outboxee.benchmark.measures;

import static io.outboxee.benchmark.measures.Measure.count;
import static io.outboxee.benchmark.rig.Arena.DRAIN_TABLE;
import static io.outboxee.benchmark.rig.Arena.MAIN_TABLE;
import static io.outboxee.benchmark.rig.Drains.SLICE;
import static io.outboxee.benchmark.rig.LargeTable.MILLION;

import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Messages.Consumer;
import io.outboxee.benchmark.app.Messages.Expectation;
import io.outboxee.benchmark.app.Messages.Heap;
import io.outboxee.benchmark.app.Messages.Progress;
import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.Console;
import io.outboxee.benchmark.rig.Deliveries;
import io.outboxee.benchmark.rig.Drains;
import io.outboxee.benchmark.rig.Node;
import java.util.ArrayList;
import java.util.List;

/** Backlogs far larger than the heap. */
final class Backlogs {

    private static final int MEBIBYTE = 1 << 20;
    private static final int HEAP_MEGABYTES = 512;
    private static final int HEAP_READINGS = 8;

    private Backlogs() {}

    static List<Figure> rate(Arena arena) {
        Drains drains = new Drains(arena);
        int million = arena.options().scaled(MILLION);
        // Enough that a million is still pending after the last slice, though each runs a little past its goal.
        int spare = (arena.options().rounds() + 1) * (arena.options().scaled(SLICE) + 5000);
        int bound = arena.largeTable().seedBacklog(million + spare);
        String title = count(million) + " pending, as many published";
        var rounds = drains.besideUnordered()
                .turn(
                        title,
                        round -> drains.slice(MAIN_TABLE, round.size(20_000, SLICE))
                                .below(bound)
                                .perSecond())
                .play();
        return List.of(Throughput.ofUnordered(title, rounds).atLeast(0.8));
    }

    // Once each: the server's JVM exits if it runs out of memory, and that fails the measure.
    static List<Figure> memory(Arena arena) {
        Database database = arena.database();
        int bound = arena.largeTable().seedBacklog(arena.options().scaled(MILLION));
        // This drain is long enough to count on autovacuum, as a real one does.
        database.allowBackgroundWork(MAIN_TABLE, true);
        Figure many = drainWhole(arena, MAIN_TABLE, bound, "rows");
        database.clear(MAIN_TABLE);

        int large = arena.options().scaled(2000);
        Console.say("Seeding %,d payloads of 1 MiB", large);
        new Drains(arena).seed(arena.rows(false).paddedBy(MEBIBYTE), large);
        return List.of(many, drainWhole(arena, DRAIN_TABLE, large, "payloads of 1 MiB"));
    }

    private static Figure drainWhole(Arena arena, String table, int bound, String kind) {
        Node node = arena.node();
        int pending = (int) arena.database().count(table, "PENDING");
        List<Double> live = new ArrayList<>();
        new Drains(arena).start(node, Expectation.UNORDERED, new Consumer(table));
        Deliveries deliveries = Deliveries.collect(node, pending, () -> {
            long delivered = node.ask(Command.PROGRESS, Progress.class).delivered();
            if (delivered * HEAP_READINGS >= (long) pending * live.size()) {
                live.add(liveMegabytes(node));
            }
        });
        Drains.requireAcknowledged(
                deliveries.below(bound), pending - arena.database().count(table, "PENDING"));
        Console.say("  %,d %s drained at %,.0f events/s", pending, kind, deliveries.perSecond());
        double most = live.stream().max(Double::compare).orElseThrow();
        return Figure.of("Live heap while draining " + count(pending) + " " + kind, "MB", List.of(most))
                .atMost(HEAP_MEGABYTES);
    }

    private static double liveMegabytes(Node node) {
        Heap heap = node.ask(Command.HEAP, Heap.class);
        Deliveries.check(heap.maxBytes() <= (long) HEAP_MEGABYTES * MEBIBYTE, "The server's heap is above 512 MB");
        return heap.liveBytes() / (double) MEBIBYTE;
    }
}
