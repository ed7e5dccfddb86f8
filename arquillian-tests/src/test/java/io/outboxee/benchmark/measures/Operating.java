package io.outboxee.benchmark.measures;

import static io.outboxee.benchmark.rig.Arena.MAIN_TABLE;
import static io.outboxee.benchmark.rig.Deliveries.check;

import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Messages.Chore;
import io.outboxee.benchmark.app.Messages.ChoreDone;
import io.outboxee.benchmark.app.Messages.Load;
import io.outboxee.benchmark.app.Messages.Written;
import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.db.Rows;
import io.outboxee.benchmark.report.Figure;
import io.outboxee.benchmark.report.Spread;
import io.outboxee.benchmark.rig.Arena;
import io.outboxee.benchmark.rig.LargeTable;
import io.outboxee.benchmark.rig.Rounds;
import io.outboxee.benchmark.rig.Rounds.Round;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * An operator's work on a million published rows and 100,000 failed ones, which lie beneath them. Older still are
 * 100,000 rows for retention to delete. Each round replays its share of the one kind and deletes its share of the other.
 */
final class Operating {

    private static final int BULK = 100_000;
    private static final double UNSTALLED_MILLIS = 100;
    private static final String ALONE = "writers alone";

    private final Arena arena;
    private final Database database;
    private final int share;

    private Operating(Arena arena) {
        this.arena = arena;
        database = arena.database();
        share = arena.options().scaled(BULK) / arena.options().rounds() + 1;
    }

    static List<Figure> measure(Arena arena) {
        Operating operating = new Operating(arena);
        operating.seed();
        List<Figure> figures = new ArrayList<>(ConsoleViews.measure(arena));
        figures.addAll(operating.chores());
        return figures;
    }

    private void seed() {
        Rows expired = arena.rows(true);
        Rows failed = arena.rows(false).failed(Duration.ofHours(2));
        arena.largeTable().seedHistory(() -> {
            int number = LargeTable.FIRST_KEPT / 2;
            for (int round = 0; round <= arena.options().rounds(); round++) {
                expired.published(Duration.ofDays(ageInDays(round)).plusHours(1))
                        .insertInto(MAIN_TABLE, number, shareOf(round));
                number += shareOf(round);
            }
            failed.insertInto(MAIN_TABLE, number, failedRows());
        });
    }

    private List<Figure> chores() {
        arena.node().ask(Command.WRITE, new Load(4, 1, false, 0, arena.options().scaled(2000)), Written.class);
        Rounds rounds = new Rounds(arena.options())
                .turn(ALONE, round -> {
                    database.settle(MAIN_TABLE);
                    Load load = paced(round.size(1000, 2500));
                    return Spread.p99(
                            arena.node().ask(Command.WRITE, load, Written.class).timesMillis());
                })
                .turn(round -> perform("Bulk replay", new Chore(paced(0), boundOfShare(round), 0), round))
                .turn(round -> perform("Retention", new Chore(paced(0), 0, ageInDays(round.number())), round))
                .play();
        List<Figure> figures = new ArrayList<>();
        for (String chore : List.of("Bulk replay", "Retention")) {
            figures.add(Figure.of(chore, "rows/s", rounds.scores(chore)));
            figures.add(Figure.of(writersBeside(chore), "ms", rounds.scores(writersBeside(chore)))
                    .against(ALONE, rounds.scores(ALONE))
                    .atMost(UNSTALLED_MILLIS));
        }
        return figures;
    }

    private void perform(String name, Chore chore, Round round) {
        database.settle(MAIN_TABLE);
        ChoreDone done = arena.node().ask(Command.PERFORM, chore, ChoreDone.class);
        int wanted = shareOf(round.number());
        check(done.rows() == wanted, name + " took " + done.rows() + " rows instead of " + wanted);
        round.score(name, done.rows() / done.beside().seconds());
        round.score(writersBeside(name), Spread.p99(done.beside().timesMillis()));
    }

    private long boundOfShare(Round round) {
        String last = "SELECT id FROM " + MAIN_TABLE + " WHERE status = 'FAILED' ORDER BY id + 0 LIMIT 1 OFFSET "
                + (shareOf(round.number()) - 1);
        return Long.parseLong(database.text(last)) + 1;
    }

    private int failedRows() {
        return shareOf(0) + share * arena.options().rounds();
    }

    private int shareOf(int round) {
        return round == 0 ? share / 10 + 1 : share;
    }

    private int ageInDays(int round) {
        return arena.options().rounds() + 1 - round;
    }

    private static Load paced(long millis) {
        return new Load(4, 1, false, Promptness.PER_SECOND, millis);
    }

    private static String writersBeside(String chore) {
        return chore + ": p99 of writers beside it";
    }
}
