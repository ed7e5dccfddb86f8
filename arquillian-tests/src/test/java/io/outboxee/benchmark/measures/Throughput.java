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
        List<Node> one = List.of(arena.node());
        List<Node> two = List.of(arena.node(), arena.secondNode());
        List<Case> cases = List.of(
                new Case("Ordered, 10 keys", one, 10, 0.3),
                new Case("Ordered, 1 key", one, 1, 0.3),
                new Case("Ordered, 10 keys, two nodes", two, 10, 0.3),
                new Case("Ordered, 1 key, two nodes", two, 1, 0.3));
        // Beside a warm node, a cold one would win too few keys ever to warm up.
        drains.ordered(List.of(arena.secondNode()), 10, arena.options().scaled(SLICE));
        Rounds rounds = drains.besideUnordered();
        for (Case each : cases) {
            rounds.turn(each.title(), round -> drains.ordered(each.nodes(), each.keys(), round.size(15_000, SLICE)));
        }
        rounds.play();
        return cases.stream()
                .map(each -> ofUnordered(each.title(), rounds).atLeast(each.target()))
                .toList();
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
                    List<Node> nodes = List.of(arena.node());
                    drains.start(nodes, Expectation.orderedOver(MANY_KEYS), new Consumer(DRAIN_TABLE));
                    Deliveries others = drains.finish(nodes, DRAIN_TABLE, count);
                    round.score(whole, others.perSecond());
                    round.score(flowing, others.perSecondOnceFlowing());
                })
                .play();
        return List.of(ofUnordered(whole, rounds).atLeast(0.7), ofUnordered(flowing, rounds));
    }

    static List<Figure> nodes(Arena arena) {
        Rounds rounds = new Rounds(arena.options())
                .turn("one node", round -> slowly(arena, List.of(arena.node()), round))
                .turn("two nodes", round -> slowly(arena, List.of(arena.node(), arena.secondNode()), round))
                .play();
        return List.of(Figure.rate("A 10 ms listener, two nodes", rounds.scores("two nodes"))
                .against("one node", rounds.scores("one node"))
                .atLeast(1.8));
    }

    // Rows are left over, so that neither node runs dry while the other still holds a batch.
    private static double slowly(Arena arena, List<Node> nodes, Rounds.Round round) {
        Drains drains = new Drains(arena);
        int goal = round.size(600, 1200) * nodes.size();
        int seeded = goal + 2000;
        drains.seed(arena.rows(false), seeded);
        return drains.slice(nodes, new Expectation(0, 10, false), DRAIN_TABLE, goal)
                .below(seeded)
                .perSecond();
    }

    static Figure ofUnordered(String title, Rounds rounds) {
        return Figure.rate(title, rounds.scores(title)).against(UNORDERED, rounds.scores(UNORDERED));
    }

    private record Case(String title, List<Node> nodes, int keys, double target) {}
}
