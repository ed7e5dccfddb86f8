package io.outboxee.benchmark.measures;

import static io.outboxee.benchmark.measures.Measure.count;
import static io.outboxee.benchmark.rig.Arena.DRAIN_TABLE;
import static io.outboxee.benchmark.rig.Drains.SLICE;
import static io.outboxee.benchmark.rig.Drains.UNORDERED;

import io.outboxee.benchmark.app.Limit;
import io.outboxee.benchmark.app.Messages.Consumer;
import io.outboxee.benchmark.app.Messages.Expectation;
import io.outboxee.benchmark.db.Rows;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.Deliveries;
import io.outboxee.benchmark.rig.Drains;
import io.outboxee.benchmark.rig.Node;
import io.outboxee.benchmark.rig.Rounds;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** How fast a seeded table is drained. */
final class Throughput {

    static final int ROWS = 100_000;
    static final String LIMIT = "the limit";

    private static final String OURS = "Outbox EE";
    private static final int MANY_KEYS = 10_000;
    private static final Map<String, Double> DRAIN_TARGETS = Map.of("PostgreSQL", 0.75, "MySQL", 0.7);

    private Throughput() {}

    static List<Figure> drain(Arena arena) {
        Drains drains = new Drains(arena);
        Rounds rounds = new Rounds(arena.options())
                .turn(OURS, round -> drains.unordered(round.size(ROWS, ROWS)))
                .turn(LIMIT, round -> drains.limit(Limit.LARAFLY_TABLE, round.size(20_000, ROWS)))
                .playAfterLongWarmUp();
        return List.of(Figure.rate("Drain " + count(arena.options().scaled(ROWS)) + " rows", rounds.scores(OURS))
                .against(LIMIT, rounds.scores(LIMIT))
                .atLeast(DRAIN_TARGETS.getOrDefault(arena.database().name(), 0.5)));
    }

    static List<Figure> hotKeys(Arena arena) {
        Drains drains = new Drains(arena);
        String ten = "Ordered, 10 keys";
        String one = "Ordered, 1 key";
        Rounds rounds = drains.besideUnordered()
                .turn(ten, round -> drains.ordered(10, round.size(15_000, SLICE)))
                .turn(one, round -> drains.ordered(1, round.size(15_000, SLICE)))
                .play();
        return List.of(
                ofUnordered(ten, rounds).atLeast(0.3), ofUnordered(one, rounds).atLeast(0.3));
    }

    static List<Figure> stuck(Arena arena) {
        Drains drains = new Drains(arena);
        String whole = "Other keys, " + count(arena.options().scaled(ROWS)) + " rows stuck behind one";
        String flowing = "The same, once those are parked";
        Rounds rounds = drains.besideUnordered()
                .turn(round -> {
                    int count = round.size(20_000, ROWS);
                    Rows head = arena.rows(true).customers("stuck-", 1).failed(Duration.ZERO);
                    Rows followers = arena.rows(true).customers("stuck-", 1);
                    arena.database().clear(DRAIN_TABLE);
                    head.insertInto(DRAIN_TABLE, count, 1);
                    followers.insertInto(DRAIN_TABLE, count + 1, count);
                    arena.rows(true).customers("customer-", MANY_KEYS).insertInto(DRAIN_TABLE, 0, count);
                    drains.ready(DRAIN_TABLE);
                    Node node = arena.node();
                    drains.start(node, Expectation.orderedOver(MANY_KEYS), new Consumer(DRAIN_TABLE));
                    Deliveries others = drains.finish(node, DRAIN_TABLE, count);
                    round.score(whole, others.perSecond());
                    round.score(flowing, others.perSecondOnceFlowing());
                })
                .play();
        return List.of(ofUnordered(whole, rounds).atLeast(0.7), ofUnordered(flowing, rounds));
    }

    static Figure ofUnordered(String title, Rounds rounds) {
        return Figure.rate(title, rounds.scores(title)).against(UNORDERED, rounds.scores(UNORDERED));
    }
}
