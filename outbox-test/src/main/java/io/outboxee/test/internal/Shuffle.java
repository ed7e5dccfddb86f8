package io.outboxee.test.internal;

import io.outboxee.internal.row.NewRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** What production may do to committed events: keys overtake each other, and a crash repeats the latest deliveries. */
final class Shuffle {

    private static final int MOST_AT_ONCE = 4;

    final long seed;
    private final Random random;
    private final List<NewRow> held = new ArrayList<>();

    Shuffle(long seed) {
        this.seed = seed;
        // Random's first numbers are alike for seeds that are close.
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    void hold(NewRow row) {
        held.add(row);
    }

    /** A few of the rows that are held, each the first of its key. */
    List<NewRow> release() {
        List<NewRow> released = new ArrayList<>();
        for (int count = 1 + pick(MOST_AT_ONCE); count > 0 && !held.isEmpty(); count--) {
            int index = pick(held.size());
            String key = held.get(index).partitionKey();
            for (int earlier = index - 1; key != null && earlier >= 0; earlier--) {
                index = key.equals(held.get(earlier).partitionKey()) ? earlier : index;
            }
            released.add(held.remove(index));
        }
        return released;
    }

    /** Of so many latest events, how many come again. */
    int repeats(int latest) {
        return random.nextBoolean() ? 1 + pick(latest) : 0;
    }

    int pick(int count) {
        return random.nextInt(count);
    }
}
