package io.outboxee.benchmark.measures;

import static io.outboxee.benchmark.rig.Deliveries.check;
import static org.awaitility.Awaitility.await;

import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Messages.Expectation;
import io.outboxee.benchmark.app.Trial;
import io.outboxee.benchmark.app.Trial.Action;
import io.outboxee.benchmark.features.Billing;
import io.outboxee.benchmark.features.Invoice;
import io.outboxee.benchmark.features.Invoiced;
import io.outboxee.benchmark.features.Statements;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.Deliveries;
import io.outboxee.benchmark.rig.Drains;
import io.outboxee.benchmark.rig.Node;
import io.outboxee.benchmark.rig.Rounds;
import io.outboxee.it.harness.Application;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Each feature beside the plainest way to do without it, with small and with large events. */
record Features(Arena arena, Node node, String table, int positions) {
    static final int SMALL = 2;
    private static final int LARGE = 200;
    private static final String FIRING = "firing a record";
    static final String BACKLOG = "a plain backlog";

    static List<Figure> measure(Arena arena) {
        try (Node node = deploy(arena, "features", Map.of(), application -> application.with(Statements.class))) {
            List<Figure> figures =
                    new ArrayList<>(new Features(arena, node, tableOf("features"), SMALL).figures(", small", 20_000));
            figures.addAll(new Features(arena, node, tableOf("features"), LARGE).figures(", 12 KB", 1500));
            return figures;
        }
    }

    static Node deploy(Arena arena, String name, Map<String, String> config, UnaryOperator<Application> addition) {
        Map<String, String> all = new HashMap<>(config);
        all.put("firefly.eda.database.table", tableOf(name));
        all.put("firefly.eda.database.consumer.enabled", "true");
        return arena.deployWithoutListener(
                name,
                all,
                application -> addition.apply(
                        application.with(Billing.class, Invoiced.class).withEntities(Invoice.class)));
    }

    static String tableOf(String deployment) {
        return deployment + "_outbox";
    }

    private List<Figure> figures(String size, int events) {
        int count = arena.options().scaled(events);
        Rounds rounds = new Rounds(arena.options())
                .turn(round -> {
                    round.score(FIRING, store(Action.FIRE, count));
                    round.score(BACKLOG, deliver(Action.RESUME, count));
                    round.score("Rebuilding", deliver(Action.REBUILD, count));
                    round.score(
                            "Searching for a subject to erase",
                            count
                                    * perSecond(new Trial(Action.ERASE, 0, 0, 0, ""))
                                    / Math.ceil((double) count / Invoiced.CUSTOMERS));
                })
                .turn("A JPA aggregate", round -> store(Action.RECORD, count / 2))
                .turn("Firing a class", round -> store(Action.FIRE_CLASS, count / 2))
                .turn(round -> {
                    round.score("Scheduling", store(Action.SCHEDULE, count / 4));
                    round.score("Cancelling", perSecond(new Trial(Action.CANCEL, 0, count / 4, 0, "")));
                })
                .turn("Upcasting", round -> {
                    store(Action.FIRE_OLD, count);
                    return deliver(Action.RESUME, count);
                })
                .turn("Scheduled events coming due", round -> {
                    store(Action.SCHEDULE_SOON, count / 2);
                    await().pollDelay(Trial.SOON).until(() -> true);
                    return deliver(Action.RESUME, count / 2);
                })
                .turn("Firing and awaiting", round -> oneByOne(Action.FIRE_AND_AWAIT))
                .turn("firing and watching the listener", round -> oneByOne(Action.FIRE_AND_WATCH))
                .playAfterLongWarmUp();
        BiFunction<String, String, Figure> beside = (title, plain) ->
                Figure.rate(title + size, rounds.scores(title)).against(plain, rounds.scores(plain));
        return Stream.of(
                        Stream.of("A JPA aggregate", "Firing a class", "Scheduling", "Cancelling")
                                .map(title -> beside.apply(title, FIRING)),
                        Stream.of(
                                        "Upcasting",
                                        "Scheduled events coming due",
                                        "Rebuilding",
                                        "Searching for a subject to erase")
                                .map(title -> beside.apply(title, BACKLOG)),
                        Stream.of(beside.apply("Firing and awaiting", "firing and watching the listener")))
                .flatMap(each -> each)
                .toList();
    }

    /** Leaves just these events in the table, and the subscription paused. */
    double store(Action action, int count) {
        pauseAndEmpty(Statements.NAME);
        return perSecond(new Trial(action, 0, count, positions, ""));
    }

    void pauseAndEmpty(String subscription) {
        tell(Trial.on(subscription, Action.PAUSE));
        arena.database().emptyLive(table);
    }

    double deliver(Action action, int count) {
        new Drains(arena).ready(table);
        node.tell(Command.EXPECT, Expectation.orderedOver(Invoiced.CUSTOMERS));
        node.tell(Command.START_CLOCK, "");
        tell(Trial.on(Statements.NAME, action));
        double rate = Deliveries.collect(node, count).ofAll(count).perSecond();
        awaitAcknowledgement();
        return rate;
    }

    private double oneByOne(Action action) {
        pauseAndEmpty(Statements.NAME);
        tell(Trial.on(Statements.NAME, Action.RESUME));
        node.tell(Command.EXPECT, Expectation.UNORDERED);
        double rate = perSecond(new Trial(action, 0, arena.options().scaled(150), positions, ""));
        awaitAcknowledgement();
        return rate;
    }

    void awaitAcknowledgement() {
        await().atMost(Duration.ofMinutes(5)).until(() -> arena.database().count(table, "PENDING") == 0);
        check(arena.database().count(table, "FAILED") == 0, "Events have failed");
    }

    long tell(Trial trial) {
        return node.ask(Command.TRY, trial, Long.class);
    }

    private double perSecond(Trial trial) {
        long start = System.nanoTime();
        long events = tell(trial);
        check(events > 0, trial.action() + " found nothing");
        return events * 1e9 / (System.nanoTime() - start);
    }
}
