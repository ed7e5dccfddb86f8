package io.outboxee.benchmark.measures;

import static io.outboxee.benchmark.idempotent.Bookkeeping.BATCH;
import static io.outboxee.benchmark.rig.Arena.DRAIN_TABLE;
import static io.outboxee.benchmark.rig.Arena.INBOX;
import static io.outboxee.benchmark.rig.Deliveries.check;

import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Ledger;
import io.outboxee.benchmark.app.Messages.Booking;
import io.outboxee.benchmark.app.Messages.Consumer;
import io.outboxee.benchmark.app.Messages.Expectation;
import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.idempotent.Bookkeeping;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.Deliveries;
import io.outboxee.benchmark.rig.Drains;
import io.outboxee.benchmark.rig.Node;
import io.outboxee.benchmark.rig.Rounds;
import java.util.List;
import java.util.Map;

/** A listener that writes a row for each event, beside bare JDBC. */
final class Idempotence {

    private final Arena arena;
    private final Database database;
    private final Drains drains;
    private final Node node;

    private Idempotence(Arena arena, Node node) {
        this.arena = arena;
        this.node = node;
        database = arena.database();
        drains = new Drains(arena);
    }

    static List<Figure> onBacklog(Arena arena) {
        try (Node node = arena.deployWithListeners(
                "booking", Map.of("firefly.eda.database.table", "booked_outbox"), Bookkeeping.class)) {
            return new Idempotence(arena, node).backlog();
        }
    }

    private List<Figure> backlog() {
        String single = "Idempotent, one insert";
        String batched = "Idempotent, one insert, batch = " + BATCH;
        String listed = "Idempotent, a list in one JDBC batch";
        String bare = "bare JDBC, 1 to a commit";
        String bareShared = "bare JDBC, " + BATCH + " to a commit";
        String bareBatches = "bare JDBC in batches";
        Rounds rounds = new Rounds(arena.options())
                .turn(listed, round -> ours(Bookkeeping.LISTED, round.size(60_000, 30_000)))
                .turn(bareBatches, round -> bare(new Booking(round.size(20_000, 30_000), BATCH, true)))
                .turn(batched, round -> ours(Bookkeeping.BATCHED, round.size(60_000, 30_000)))
                .turn(bareShared, round -> bare(new Booking(round.size(10_000, 30_000), BATCH, false)))
                .turn(single, round -> ours(Bookkeeping.SINGLE, round.size(20_000, 6000)))
                .turn(bare, round -> bare(new Booking(round.size(2000, 6000), 1, false)))
                .playAfterLongWarmUp();
        return List.of(
                beside(rounds, single, bare).atLeast(0.8),
                beside(rounds, batched, bareShared).atLeast(0.7),
                beside(rounds, listed, bareBatches));
    }

    private static Figure beside(Rounds rounds, String ours, String theirs) {
        return Figure.rate(ours, rounds.scores(ours)).against(theirs, rounds.scores(theirs));
    }

    private double ours(String eventType, int count) {
        clearWork();
        drains.seed(arena.rows(false).ofType(eventType), count);
        drains.start(node, Expectation.UNORDERED, new Consumer(DRAIN_TABLE));
        double rate = drains.finish(node, DRAIN_TABLE, count).perSecond();
        require(count, Ledger.TABLE, INBOX);
        return rate;
    }

    private double bare(Booking booking) {
        clearWork();
        database.settle(Ledger.TABLE);
        node.tell(Command.EXPECT, Expectation.UNORDERED);
        node.tell(Command.START_BARE_LEDGER, booking);
        Deliveries deliveries = Deliveries.collect(node, booking.events()).ofAll(booking.events());
        require(booking.events(), Ledger.TABLE, INBOX);
        return deliveries.perSecond();
    }

    private void clearWork() {
        List.of(Ledger.TABLE, INBOX).forEach(database::clear);
    }

    private void require(int count, String... tables) {
        for (String table : tables) {
            String found = database.text("SELECT COUNT(*) FROM " + table);
            check(found.equals(String.valueOf(count)), table + " has " + found + " rows instead of " + count);
        }
    }
}
