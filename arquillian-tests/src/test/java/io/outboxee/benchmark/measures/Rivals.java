package io.outboxee.benchmark.measures;

import static io.outboxee.benchmark.rig.Arena.INBOX;
import static io.outboxee.benchmark.rig.Deliveries.check;
import static io.outboxee.benchmark.rig.Drains.SLICE;

import io.outboxee.benchmark.app.Axon;
import io.outboxee.benchmark.app.Checkout;
import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Ledger;
import io.outboxee.benchmark.app.Messages.Contender;
import io.outboxee.benchmark.app.Messages.Expectation;
import io.outboxee.benchmark.app.Messages.Load;
import io.outboxee.benchmark.app.Messages.Race;
import io.outboxee.benchmark.app.Messages.Work;
import io.outboxee.benchmark.app.Messages.Written;
import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.db.Rows;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.report.Spread;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.Console;
import io.outboxee.benchmark.rig.Deliveries;
import io.outboxee.benchmark.rig.Drains;
import io.outboxee.benchmark.rig.Node;
import io.outboxee.benchmark.rig.Rounds;
import io.outboxee.benchmark.rig.Rounds.Round;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.Stream;

/** Events in key order for one, three and ten consumers, beside Axon Framework's two processors. */
record Rivals(Arena arena, Database database, Node node) {
    private static final List<Integer> CONSUMERS = List.of(1, 3, 10);
    private static final int WRITERS = 8;
    private static final int LARGE_PAYLOAD = 10_000;

    /** Axon's pooled processor looks for new events twice a second, which says nothing of its rate. */
    private static final double FORGIVEN_SECONDS = 0.5;

    private Rivals(Arena arena) {
        this(arena, arena.database(), arena.racingNode());
    }

    /** Writers commit flat out, while each consumer inserts a row for every event. */
    static List<Figure> live(Arena arena) {
        Rivals rivals = new Rivals(arena);
        return rivals.compare("Live", Work.BOOK, rivals::live, List.of(0.9, 1.0, 1.1), List.of(0.9, 0.8, 0.75));
    }

    /** The events are stored already, and the consumers only count. */
    static List<Figure> stored(Arena arena) {
        Rivals rivals = new Rivals(arena);
        return rivals.compare(
                "Backlog",
                Work.COUNT,
                (race, round) -> rivals.drain(race, round.size(SLICE, SLICE), 0),
                List.of(1.0, 2.0, 3.0),
                List.of(0.5, 0.5, 0.7));
    }

    /** Each call waits for a partner, and one event in a hundred fails once. */
    static List<Figure> work(Arena arena) {
        Rivals rivals = new Rivals(arena);
        Rounds rounds = new Rounds(arena.options());
        for (Contender contender : Contender.values()) {
            Race race = new Race(contender, Work.WAIT, 3);
            rounds.turn(contender.toString(), round -> rivals.drain(race, round.size(3000, 6000), 0));
        }
        rounds.play();
        Contender better = Stream.of(Contender.POOLED, Contender.TRACKING)
                .max(Comparator.comparingDouble(
                        each -> Spread.of(rounds.scores(each.toString())).median()))
                .orElseThrow();
        return List.of(Figure.rate("Real work, 3 consumers", rounds.scores(Contender.OURS.toString()))
                .against(better.toString(), rounds.scores(better.toString()))
                .atLeast(2));
    }

    static List<Figure> largePayloads(Arena arena) {
        Rivals rivals = new Rivals(arena);
        Race race = new Race(Contender.OURS, Work.COUNT, 1);
        String large = "Payloads of 10 KB, in batches";
        Rounds rounds = new Rounds(arena.options())
                .turn(large, round -> rivals.drain(race, round.size(20_000, 20_000), LARGE_PAYLOAD))
                .turn("300 bytes", round -> rivals.drain(race, round.size(SLICE, SLICE), 0))
                .play();
        return List.of(Figure.rate(large, rounds.scores(large))
                .against("300 bytes", rounds.scores("300 bytes"))
                .atLeast(0.4));
    }

    /** From just before the writer's transaction to each listener, at a pace that leaves the machine idle. */
    static List<Figure> delays(Arena arena) {
        Rivals rivals = new Rivals(arena);
        Rounds rounds = new Rounds(arena.options());
        for (int consumers : CONSUMERS) {
            rounds.turn(title("p99", consumers), round -> {
                int pace = round.isWarmUp() ? 0 : Promptness.PER_SECOND;
                Load load = new Load(4, 1, false, pace, round.size(4000, 4000));
                return Spread.p99(
                        rivals.sell(new Race(Contender.OURS, Work.COUNT, consumers), load, true).heard().stream()
                                .flatMap(each -> each.delaysMillis().stream())
                                .toList());
            });
        }
        rounds.play();
        Function<Integer, Figure> besideOne =
                consumers -> Figure.of(title("p99", consumers), "ms", rounds.scores(title("p99", consumers)))
                        .against("one consumer", rounds.scores(title("p99", 1)));
        return List.of(besideOne.apply(3).atMostTimes(1.5), besideOne.apply(10).atMostTimes(2.5));
    }

    private List<Figure> compare(
            String name,
            Work work,
            ToDoubleBiFunction<Race, Round> turn,
            List<Double> besidePooled,
            List<Double> besideTracking) {
        List<Figure> figures = new ArrayList<>();
        for (int i = 0; i < CONSUMERS.size(); i++) {
            Console.say("  %s", title(name, CONSUMERS.get(i)));
            Rounds rounds = new Rounds(arena.options());
            for (Contender contender : Contender.values()) {
                Race race = new Race(contender, work, CONSUMERS.get(i));
                rounds.turn(contender.toString(), round -> turn.applyAsDouble(race, round));
            }
            // The code is the same for any number of consumers, so it is warmed up once.
            rounds.warmUp(i == 0 ? Rounds.LONG_WARM_UP : 0).playWarm();
            Figure ours = Figure.rate(title(name, CONSUMERS.get(i)), rounds.scores(Contender.OURS.toString()));
            for (Contender rival : List.of(Contender.POOLED, Contender.TRACKING)) {
                figures.add(ours.against(rival.toString(), rounds.scores(rival.toString()))
                        .atLeast((rival == Contender.POOLED ? besidePooled : besideTracking).get(i)));
            }
        }
        return figures;
    }

    private double live(Race race, Round round) {
        if (round.isWarmUp()) {
            // Eight writers starve the compiler, and a rest is no help, as it drops the work that it has queued.
            sell(race, new Load(2, 1, false, 0, round.size(4000, 4000)), false);
        }
        Sold sold = sell(race, new Load(WRITERS, 1, false, 0, round.size(4000, 4000)), false);
        int count = sold.written().transactions();
        if (race.contender() == Contender.OURS) {
            Console.say(
                    "    %.1f%% copied, %,d bytes logged for each",
                    100 * node.ask(Command.COPIED_SHARE, Double.class), sold.loggedBytes() / count);
        }
        String booked = database.text("SELECT COUNT(*) FROM " + Ledger.TABLE);
        check(Long.parseLong(booked) == (long) count * race.consumers(), "The consumers inserted " + booked + " rows");
        double untilLastDelivery = count / slowest(sold.heard());
        return count / Math.max(sold.written().seconds(), untilLastDelivery - FORGIVEN_SECONDS);
    }

    private Sold sell(Race race, Load load, boolean timed) {
        clear();
        database.settle(Ledger.TABLE);
        node.tell(Command.EXPECT, new Expectation(Race.KEYS, timed));
        node.tell(Command.START_RACE, race);
        node.tell(Command.START_CLOCK, "");
        Command sell = race.contender() == Contender.OURS ? Command.SELL : Command.SELL_WITH_AXON;
        long logged = database.loggedBytes();
        Written written = node.ask(sell, load, Written.class);
        List<Deliveries> heard = collect(race, written.transactions());
        return new Sold(written, heard, database.loggedBytes() - logged);
    }

    private double drain(Race race, int count, int padding) {
        clear();
        if (race.contender() == Contender.OURS) {
            Rows rows = arena.rows(true);
            (padding > 0 ? rows.paddedBy(padding) : rows).insertInto(Race.TABLE, 0, count);
        } else {
            node.tell(Command.SEED_AXON, count);
        }
        new Drains(arena).ready(race.contender() == Contender.OURS ? Race.TABLE : Axon.EVENTS);
        node.tell(Command.EXPECT, Expectation.orderedOver(Race.KEYS));
        node.tell(Command.START_RACE, race);
        return slowest(collect(race, count));
    }

    private List<Deliveries> collect(Race race, int count) {
        List<Deliveries> each = Deliveries.collectIn(race.names(), node, count);
        if (race.contender() == Contender.OURS) {
            Drains.requireAcknowledged(each.get(0), database.count(Race.TABLE, "PUBLISHED"));
        }
        return each;
    }

    private void clear() {
        Stream.of(
                        Race.TABLE,
                        Race.TABLE + "_deliveries",
                        Race.TABLE + "_subscriptions",
                        INBOX,
                        Axon.EVENTS,
                        Axon.TOKENS)
                .forEach(database::clear);
        Stream.of(Ledger.TABLE, Checkout.ORDERS).forEach(database::clear);
    }

    private static double slowest(List<Deliveries> each) {
        return each.stream().mapToDouble(Deliveries::perSecond).min().orElseThrow();
    }

    private static String title(String name, int consumers) {
        return name + ", " + consumers + (consumers == 1 ? " consumer" : " consumers");
    }

    private record Sold(Written written, List<Deliveries> heard, long loggedBytes) {}
}
