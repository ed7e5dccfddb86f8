package io.outboxee.benchmark.measures;

import static io.outboxee.benchmark.measures.Measure.count;

import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Messages.Consumer;
import io.outboxee.benchmark.app.Messages.Load;
import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.report.Spread;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.Console;
import io.outboxee.benchmark.rig.Drains;
import io.outboxee.benchmark.rig.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A backup or a report holds its snapshot, so the database may clear nothing that the outbox has finished. */
final class OldSnapshot {

    private static final int FLOODS = 5;

    private OldSnapshot() {}

    static List<Figure> measure(Arena arena) {
        Database database = arena.database();
        int count = arena.options().scaled(Throughput.ROWS);
        arena.node().tell(Command.CREATE_TABLE, new Consumer(Promptness.TABLE));
        // Cold code would slow the first flood, and flatter the ratio.
        Console.say("  warm-up: %,.0f", new Drains(arena).unordered(count));
        database.clear(Promptness.TABLE);
        try (Connection unused = database.holdSnapshot()) {
            List<Double> rates = new ArrayList<>();
            for (int flood = 0; flood < FLOODS; flood++) {
                rates.add(flood(arena, flood * count, count));
                Console.say("  flood %d: %,.0f", flood + 1, rates.get(flood));
            }
            String title = "An old snapshot: the last of five floods of " + count(count);
            return List.of(
                    Figure.rate(title, List.of(rates.get(FLOODS - 1)))
                            .against("the first", List.of(rates.get(0)))
                            .atLeast(0.7),
                    latency(arena));
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        } finally {
            database.clear(Promptness.TABLE);
        }
    }

    private static double flood(Arena arena, int firstNumber, int count) {
        arena.rows(false).insertInto(Promptness.TABLE, firstNumber, count);
        // As autovacuum would, though it can clear nothing.
        arena.database().analyze(Promptness.TABLE);
        return new Drains(arena)
                .slice(Promptness.TABLE, count)
                .below(firstNumber + count)
                .perSecond();
    }

    private static Figure latency(Arena arena) {
        try (Node live = Promptness.deploy(arena, arena.node().server(), "held", "database", true)) {
            // This deployment's code is cold.
            Promptness.deliver(
                    arena, live, live, new Load(4, 1, false, 0, arena.options().scaled(5000)));
            Load paced =
                    new Load(4, 1, false, Promptness.PER_SECOND, arena.options().scaled(8000));
            Spread delays =
                    Spread.of(Promptness.deliver(arena, live, live, paced).delaysMillis());
            Console.say("  delays in ms: %s", delays);
            return Figure.of("An old snapshot: commit to listener after those, median", "ms", List.of(delays.median()))
                    .atMost(25);
        }
    }
}
