package io.outboxee.benchmark.measures;

import static io.outboxee.benchmark.rig.Arena.MAIN_TABLE;
import static io.outboxee.benchmark.rig.Deliveries.check;

import io.outboxee.benchmark.app.Checkout;
import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Messages.Load;
import io.outboxee.benchmark.app.Messages.Written;
import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.Node;
import io.outboxee.benchmark.rig.Rounds;
import java.util.List;

/** What events cost a business transaction. Nothing consumes meanwhile. */
final class Writing {

    // The disk's speed drifts within seconds, so a round is made of short bursts: A B B A, A B B A.
    private static final List<Integer> BURSTS = List.of(0, 1, 1, 0, 0, 1, 1, 0);
    private static final String UNIT = "transactions/s";

    private Writing() {}

    static List<Figure> againstHandWritten(Arena arena) {
        return List.of(
                againstHandWritten(arena, "A transaction with one event", 1).atLeast(0.95),
                againstHandWritten(arena, "A transaction with 20 events", 20));
    }

    private static Figure againstHandWritten(Arena arena, String title, int events) {
        Side ours = new Side(title, arena.node(), 1, events, false);
        return compare(arena, ours, new Side("hand-written inserts", arena.node(), 1, events, true));
    }

    private static Figure compare(Arena arena, Side ours, Side theirs) {
        List<Side> sides = List.of(ours, theirs);
        Rounds rounds = new Rounds(arena.options())
                .turn(round -> alternate(arena.database(), sides, round))
                .playAfterLongWarmUp();
        return Figure.of(ours.name(), UNIT, rounds.scores(ours.name()))
                .against(theirs.name(), rounds.scores(theirs.name()))
                .atLeast(0.9);
    }

    private static void alternate(Database database, List<Side> sides, Rounds.Round round) {
        database.clear(MAIN_TABLE);
        database.execute("DELETE FROM " + Checkout.ORDERS);
        database.analyze(Checkout.ORDERS);
        database.settle(MAIN_TABLE);
        long[] transactions = new long[2];
        double[] seconds = new double[2];
        for (int index : BURSTS) {
            Side side = sides.get(index);
            // More writers make the calls that the compiler waits for sooner.
            int writers = round.isWarmUp() ? 8 : side.writers();
            Load load = new Load(writers, side.events(), side.byHand(), 0, round.size(3000, 500));
            Written written = side.node().ask(Command.WRITE, load, Written.class);
            transactions[index] += written.transactions();
            seconds[index] += written.seconds();
        }
        long fired = (transactions[0] + transactions[1]) * sides.get(0).events();
        long stored = database.count(MAIN_TABLE, "PENDING");
        check(stored == fired, fired + " events were written, but " + stored + " stored");
        database.clear(MAIN_TABLE);
        for (int index = 0; index < sides.size(); index++) {
            round.score(sides.get(index).name(), transactions[index] / seconds[index]);
        }
    }

    private record Side(String name, Node node, int writers, int events, boolean byHand) {}
}
