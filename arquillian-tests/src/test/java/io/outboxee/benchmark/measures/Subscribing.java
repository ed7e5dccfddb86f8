package io.outboxee.benchmark.measures;

import static io.outboxee.benchmark.rig.Deliveries.check;
import static io.outboxee.benchmark.rig.Drains.SLICE;
import static io.outboxee.benchmark.subscribed.MoreListeners.MAIL;
import static io.outboxee.benchmark.subscribed.MoreListeners.SEARCH;
import static org.awaitility.Awaitility.await;

import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Messages.Condition;
import io.outboxee.benchmark.app.Messages.Consumer;
import io.outboxee.benchmark.app.Messages.Expectation;
import io.outboxee.benchmark.app.Messages.Heard;
import io.outboxee.benchmark.app.Messages.Load;
import io.outboxee.benchmark.app.Messages.Subscribed;
import io.outboxee.benchmark.app.Messages.Written;
import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.report.Spread;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.Deliveries;
import io.outboxee.benchmark.rig.Drains;
import io.outboxee.benchmark.rig.Node;
import io.outboxee.benchmark.rig.Rounds;
import io.outboxee.benchmark.subscribed.MoreListeners;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What several subscriptions cost, and whether a sick one slows a healthy one. */
final class Subscribing {

    private static final String TABLE = "shared_outbox";
    private static final String COPIES = TABLE + "_deliveries";
    private static final Subscribed THREE = new Subscribed(TABLE, List.of(MAIL, SEARCH), Condition.HEALTHY);

    // Long enough to hold a heartbeat, at the default poll interval.
    private static final int IDLE_INTERVALS = 10;

    private final Arena arena;
    private final Database database;
    private final Node node;

    /** In the latest drain. */
    private long copiesMade;

    private Subscribing(Arena arena) {
        this.arena = arena;
        database = arena.database();
        node = arena.node();
    }

    static List<Figure> measure(Arena arena) {
        arena.node().tell(Command.CREATE_TABLE, new Consumer(TABLE, 0));
        Subscribing measure = new Subscribing(arena);
        List<Figure> figures = new ArrayList<>(measure.throughput());
        figures.addAll(measure.isolation());
        figures.add(measure.latency());
        figures.add(measure.idle());
        return figures;
    }

    private List<Figure> throughput() {
        String title = "Three subscriptions";
        String single = "one subscription";
        List<Double> copied = new ArrayList<>();
        Rounds rounds = new Rounds(arena.options())
                .turn(title, round -> {
                    int count = round.size(30_000, SLICE);
                    double rate = rateOfTheSlowest(drain(THREE, count));
                    if (!round.isWarmUp()) {
                        copied.add(100.0 * copiesMade / count);
                    }
                    return rate;
                })
                .turn(
                        single,
                        round -> rateOfTheSlowest(
                                drain(new Subscribed(TABLE, List.of(), Condition.HEALTHY), round.size(30_000, SLICE))))
                .play();
        return List.of(
                Figure.rate(title, rounds.scores(title))
                        .against(single, rounds.scores(single))
                        .atLeast(0.6),
                Figure.of("Copies made for three healthy subscriptions", "per 100 events", copied)
                        .atMost(1));
    }

    // All start together, so the slowest one's time is that of the whole.
    private static double rateOfTheSlowest(List<Deliveries> each) {
        return each.stream().mapToDouble(Deliveries::perSecond).min().orElseThrow();
    }

    private long nextCopyId() {
        return Long.parseLong(database.text("SELECT nextval(pg_get_serial_sequence('" + COPIES + "', 'id'))"));
    }

    private List<Figure> isolation() {
        String healthy = "beside a healthy one";
        String failing = "A subscription beside one that always fails";
        String hanging = "A subscription beside one that hangs";
        Rounds rounds = new Rounds(arena.options())
                .turn(healthy, round -> beside(Condition.HEALTHY, round))
                .turn(failing, round -> beside(Condition.FAILS, round))
                .turn(hanging, round -> beside(Condition.HANGS, round))
                .play();
        return List.of(failing, hanging).stream()
                .map(title -> Figure.rate(title, rounds.scores(title))
                        .against(healthy, rounds.scores(healthy))
                        .atLeast(0.9))
                .toList();
    }

    private double beside(Condition other, Rounds.Round round) {
        Subscribed two = new Subscribed(TABLE, List.of(MAIL), other);
        return drain(two, round.size(10_000, 30_000)).get(0).perSecond();
    }

    /** Requires that each healthy subscription got every event, and that a sick one was tried and still holds all. */
    private List<Deliveries> drain(Subscribed wanted, int count) {
        clear();
        arena.rows(false).insertInto(TABLE, 0, count);
        new Drains(arena).ready(TABLE);
        node.tell(Command.EXPECT, Expectation.UNORDERED);
        long firstCopyId = nextCopyId();
        node.tell(Command.START_SUBSCRIPTIONS, wanted);
        boolean healthy = wanted.condition() == Condition.HEALTHY;
        List<Deliveries> each = collect(node, healthy ? wanted.others() : List.of(), count);
        Drains.requireAcknowledged(each.get(0), database.count(TABLE, "PUBLISHED"));
        copiesMade = nextCopyId() - firstCopyId - 1;
        long left = copies(COPIES, "TRUE");
        check(left == (healthy ? 0 : count), left + " copies of " + count + " events are left");
        if (!healthy) {
            check(copies(COPIES, "subscription = '" + MAIL + "'") == count, "The sick subscription lacks events");
            check(copies(COPIES, "error_message IS NOT NULL") > 0, "The sick subscription was never called");
        }
        clear();
        return each;
    }

    /** What {@code default} heard, and then each of the others. */
    private static List<Deliveries> collect(Node from, List<String> others, int count) {
        List<Deliveries> each = new ArrayList<>();
        each.add(Deliveries.collect(List.of(from), count * (1 + others.size())).ofAll(count));
        for (String name : others) {
            each.add(new Deliveries(List.of(from.ask(Command.HEARD_IN, name, Heard.class))).ofAll(count));
        }
        return each;
    }

    // A commit wakes only the consumer of its own deployment, so these run theirs.
    private Figure latency() {
        String title = "Commit to listener, p99, three subscriptions";
        String single = "one subscription";
        try (Node one = deploy("one");
                Node three = deploy("three", MoreListeners.class)) {
            Rounds rounds = new Rounds(arena.options())
                    .turn(title, round -> p99(three, THREE.others(), round))
                    .turn(single, round -> p99(one, List.of(), round))
                    .play();
            return Figure.of(title, "ms", rounds.scores(title))
                    .against(single, rounds.scores(single))
                    .atMostTimes(2);
        }
    }

    private Node deploy(String name, Class<?>... listeners) {
        Map<String, String> config =
                Map.of("firefly.eda.database.table", name + "_outbox", "firefly.eda.database.consumer.enabled", "true");
        return arena.deploy(node.server(), name, config, application -> application.with(listeners));
    }

    // The warm-up writes as fast as it can, to have the code compiled.
    private double p99(Node live, List<String> others, Rounds.Round round) {
        Load load = new Load(4, 1, false, round.isWarmUp() ? 0 : Promptness.PER_SECOND, round.size(5000, 5000));
        live.tell(Command.EXPECT, new Expectation(0, 0, true));
        int count = live.ask(Command.WRITE, load, Written.class).transactions();
        List<Deliveries> each = collect(live, others, count);
        String table = live.name() + "_outbox";
        await("all rows to be acknowledged")
                .until(() -> database.count(table, "PENDING") == 0
                        && (others.isEmpty() || copies(table + "_deliveries", "TRUE") == 0));
        return Spread.p99(
                each.stream().flatMap(heard -> heard.delaysMillis().stream()).toList());
    }

    private Figure idle() {
        String title = "Transactions of an idle node, ten subscriptions";
        List<String> nine =
                IntStream.range(1, 10).mapToObj(number -> "idle" + number).toList();
        Rounds rounds = new Rounds(arena.options())
                .turn(title, round -> {
                    clear();
                    node.tell(Command.EXPECT, Expectation.UNORDERED);
                    node.tell(Command.START_SUBSCRIPTIONS, new Subscribed(TABLE, nine, Condition.HEALTHY));
                    double transactions = Promptness.idleTransactions(node, round.isWarmUp() ? 2 : IDLE_INTERVALS);
                    int threads = node.ask(Command.ENGINE_THREADS, Integer.class);
                    collect(node, nine, 0);
                    check(threads < nine.size(), "Ten idle subscriptions hold " + threads + " threads");
                    String registered = database.text("SELECT COUNT(*) FROM " + TABLE + "_subscriptions");
                    check(registered.equals("10"), registered + " subscriptions were registered instead of 10");
                    return transactions;
                })
                .play();
        return Figure.of(title, "per poll interval", rounds.scores(title)).atMost(2);
    }

    private long copies(String table, String condition) {
        return Long.parseLong(database.text("SELECT COUNT(*) FROM " + table + " WHERE " + condition));
    }

    private void clear() {
        List.of(TABLE, COPIES, TABLE + "_subscriptions").forEach(database::clear);
    }
}
