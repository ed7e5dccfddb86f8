package io.outboxee.benchmark.measures;

import static io.outboxee.benchmark.rig.Deliveries.check;

import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Messages.Condition;
import io.outboxee.benchmark.app.Messages.Consumer;
import io.outboxee.benchmark.app.Messages.Expectation;
import io.outboxee.benchmark.app.Messages.Subscribed;
import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.Deliveries;
import io.outboxee.benchmark.rig.Drains;
import io.outboxee.benchmark.rig.Node;
import io.outboxee.benchmark.rig.Rounds;
import java.util.List;

/** Whether a sick subscription slows a healthy one. */
final class Subscribing {

    private static final String TABLE = "shared_outbox";
    private static final String COPIES = TABLE + "_deliveries";
    private static final String MAIL = "mail";

    private final Arena arena;
    private final Database database;
    private final Node node;

    private Subscribing(Arena arena) {
        this.arena = arena;
        database = arena.database();
        node = arena.node();
    }

    static List<Figure> measure(Arena arena) {
        arena.node().tell(Command.CREATE_TABLE, new Consumer(TABLE));
        return new Subscribing(arena).isolation();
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
        return drain(two, round.size(10_000, 30_000)).perSecond();
    }

    /** Requires that each healthy subscription got every event, and that a sick one was tried and still holds all. */
    private Deliveries drain(Subscribed wanted, int count) {
        clear();
        arena.rows(false).insertInto(TABLE, 0, count);
        new Drains(arena).ready(TABLE);
        node.tell(Command.EXPECT, Expectation.UNORDERED);
        node.tell(Command.START_SUBSCRIPTIONS, wanted);
        boolean healthy = wanted.condition() == Condition.HEALTHY;
        Deliveries ofDefault = Deliveries.collectIn(
                        healthy ? wanted.all() : wanted.all().subList(0, 1), node, count)
                .get(0);
        Drains.requireAcknowledged(ofDefault, database.count(TABLE, "PUBLISHED"));
        long left = copies("TRUE");
        check(left == (healthy ? 0 : count), left + " copies of " + count + " events are left");
        if (!healthy) {
            check(copies("subscription = '" + MAIL + "'") == count, "The sick subscription lacks events");
            check(copies("error_message IS NOT NULL") > 0, "The sick subscription was never called");
        }
        clear();
        return ofDefault;
    }

    private long copies(String condition) {
        return Long.parseLong(database.text("SELECT COUNT(*) FROM " + COPIES + " WHERE " + condition));
    }

    private void clear() {
        List.of(TABLE, COPIES, TABLE + "_subscriptions").forEach(database::clear);
    }
}
