package io.outboxee.benchmark.rig;

import static io.outboxee.benchmark.rig.Arena.DRAIN_TABLE;
import static io.outboxee.benchmark.rig.Deliveries.check;

import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Messages.Consumer;
import io.outboxee.benchmark.app.Messages.Expectation;
import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.db.Rows;

/** The turns that measures are made of: seed a table, let it settle, drain it, check it and empty it. */
public final class Drains {

    /** The rows of a turn, where a measure names no number. */
    public static final int SLICE = 50_000;

    /** The name of the rate that most ratios refer to. */
    public static final String UNORDERED = "unordered";

    private final Arena arena;
    private final Database database;

    public Drains(Arena arena) {
        this.arena = arena;
        database = arena.database();
    }

    /** Rounds in which our unordered rate takes the first turn. */
    public Rounds besideUnordered() {
        return new Rounds(arena.options()).turn(UNORDERED, round -> unordered(round.size(SLICE, SLICE)));
    }

    public double unordered(int count) {
        seed(arena.rows(false), count);
        start(arena.node(), Expectation.UNORDERED, new Consumer(DRAIN_TABLE));
        return finish(arena.node(), DRAIN_TABLE, count).perSecond();
    }

    public double ordered(int keys, int count) {
        seed(arena.rows(true).customers("customer-", keys), count);
        start(arena.node(), Expectation.orderedOver(keys), new Consumer(DRAIN_TABLE));
        return finish(arena.node(), DRAIN_TABLE, count).perSecond();
    }

    public double limit(String table, int count) {
        Rows rows = arena.rows(false);
        database.clear(table);
        rows.insertForLimit(table, count);
        ready(table);
        arena.node().tell(Command.EXPECT, Expectation.UNORDERED);
        arena.node().tell(Command.START_LIMIT, table);
        return finish(arena.node(), table, count).perSecond();
    }

    public void seed(Rows rows, int count) {
        database.clear(DRAIN_TABLE);
        rows.insertInto(DRAIN_TABLE, 0, count);
        ready(DRAIN_TABLE);
    }

    public void ready(String table) {
        database.analyze(table);
        database.settle(table);
    }

    public void start(Node node, Expectation expectation, Consumer consumer) {
        node.tell(Command.EXPECT, expectation);
        node.tell(Command.START_ENGINE, consumer);
    }

    /** Waits for the events numbered below the count, requires that just those are acknowledged, and empties the table. */
    public Deliveries finish(Node node, String table, int count) {
        Deliveries deliveries = Deliveries.collect(node, count).ofAll(count);
        requireAcknowledged(deliveries, database.count(table, "PUBLISHED"));
        database.clear(table);
        return deliveries;
    }

    /** Drains until the goal is passed, and leaves the other rows pending. */
    public Deliveries slice(String table, int goal) {
        long before = database.count(table, "PENDING");
        database.settle(table);
        start(arena.node(), Expectation.UNORDERED, new Consumer(table));
        Deliveries deliveries = Deliveries.collect(arena.node(), goal);
        requireAcknowledged(deliveries, before - database.count(table, "PENDING"));
        database.settle(table);
        return deliveries;
    }

    public static void requireAcknowledged(Deliveries deliveries, long rows) {
        check(rows == deliveries.count(), deliveries.count() + " events were delivered, but " + rows + " acknowledged");
    }
}
