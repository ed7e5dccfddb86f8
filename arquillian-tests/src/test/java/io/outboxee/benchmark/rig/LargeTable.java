package io.outboxee.benchmark.rig;

import io.outboxee.benchmark.db.Database;
import io.outboxee.benchmark.db.Rows;
import java.time.Duration;

/** The main table with a million published rows, seeded once for all measures that need it. */
public final class LargeTable {

    public static final int MILLION = 1_000_000;

    /** The number of the first published row that is kept; pending rows have lower ones. */
    public static final int FIRST_KEPT = 100 * MILLION;

    private static final String TABLE = Arena.MAIN_TABLE;

    private final Arena arena;
    private boolean hasHistory;
    private int backlogNumbers;

    LargeTable(Arena arena) {
        this.arena = arena;
    }

    /** Empties the table, and seeds the older rows and then the published million. */
    public void seedHistory(Runnable olderRows) {
        Rows kept = kept();
        arena.database().clear(TABLE);
        backlogNumbers = 0;
        load(() -> {
            olderRows.run();
            insert(kept);
        });
    }

    /** Leaves at least this many rows pending, and none failed. Returns a bound on their numbers. */
    public int seedBacklog(int pending) {
        Database database = arena.database();
        if (backlogNumbers > 0 && database.count(TABLE, "PENDING") >= pending) {
            return backlogNumbers;
        }
        Rows kept = kept();
        Rows fresh = arena.rows(false);
        if (!hasHistory) {
            database.clear(TABLE);
        }
        load(() -> {
            if (hasHistory) {
                database.execute("DELETE FROM " + TABLE + " WHERE status <> 'PUBLISHED'");
            } else {
                insert(kept);
            }
            Console.say("Seeding %,d pending rows", pending);
            fresh.insertInto(TABLE, 0, pending);
        });
        backlogNumbers = pending;
        return pending;
    }

    private Rows kept() {
        return arena.rows(true).published(Duration.ofHours(1));
    }

    private void insert(Rows kept) {
        int count = arena.options().scaled(MILLION);
        Console.say("Seeding %,d published rows", count);
        kept.insertInto(TABLE, FIRST_KEPT, count);
    }

    private void load(Runnable inserts) {
        Database database = arena.database();
        database.withoutIndexes(TABLE, () -> {
            inserts.run();
            Console.say("Building the indexes");
        });
        database.analyze(TABLE);
        database.settle(TABLE);
        hasHistory = true;
    }
}
