package io.outboxee.benchmark.app;

import io.outboxee.internal.config.SubscriptionName;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the benchmark and its application say to each other, as JSON. Instants are microseconds since the epoch. */
public final class Messages {

    private Messages() {}

    /** An event for the real writer to store, as a pattern for seeded rows. */
    public record Specimen(String eventId, int number, String customer, boolean ordered) {}

    /**
     * Starts a new tally.
     *
     * @param keys how many keys the event numbers go round, or 0 if order is not promised
     * @param timed whether to note each event's delay
     */
    public record Expectation(int keys, boolean timed) {

        public static final Expectation UNORDERED = new Expectation(0, false);

        public static Expectation orderedOver(int keys) {
            return new Expectation(keys, false);
        }
    }

    /** Our engine on a table. */
    public record Consumer(String table) {}

    /** How a subscription's listener behaves. */
    public enum Condition {
        HEALTHY,
        FAILS,
        HANGS
    }

    /** A table with the subscription {@code default}, which is healthy, and others in this condition. */
    public record Subscribed(String table, List<String> others, Condition condition) {

        public List<String> all() {
            return Stream.concat(Stream.of(SubscriptionName.DEFAULT), others.stream())
                    .toList();
        }
    }

    /** Who takes a turn in a {@link Race}. */
    public enum Contender {
        OURS("Outbox EE"),
        POOLED("Axon, pooled"),
        TRACKING("Axon, tracking");

        private final String label;

        Contender(String label) {
            this.label = label;
        }

        @Override
        public String toString() {
            return label;
        }
    }

    /** What each consumer of a {@link Race} does with an event. */
    public enum Work {
        COUNT,
        /** Inserts a row, exactly once. */
        BOOK,
        /** Waits for a partner, which fails once for one event in a hundred. */
        WAIT
    }

    /** Some consumers that each hear every event, in the order of its key. */
    public record Race(Contender contender, Work work, int consumers) {
        public static final String TABLE = "race_outbox";
        public static final int KEYS = 10_000;
        public static final int BATCH = 100;
        public static final int WAITING_THREADS = 16;
        public static final int RETRY_MILLIS = 100;

        public List<String> names() {
            return IntStream.range(0, consumers)
                    .mapToObj(number -> (work == Work.WAIT ? "w" : "c") + number)
                    .toList();
        }
    }

    /** Bare JDBC's work, in place of an idempotent listener. */
    public record Booking(int events, int perCommit, boolean inJdbcBatches) {}

    /** A contender's state. The failure is empty while all is well. */
    public record Progress(int delivered, String failure) {}

    /** All that one node heard. The numbers are a {@code BitSet} in Base64. */
    public record Heard(
            long started,
            long first,
            long last,
            int calls,
            int outOfOrder,
            String numbers,
            List<Double> delaysMillis) {}

    /**
     * Business transactions.
     *
     * @param perSecond from all writers together, or 0 for as many as they can
     */
    public record Load(int writers, int eventsEach, boolean byHand, int perSecond, long millis) {}

    /** What a load did. Times are noted only at a set pace, and run from when a transaction was due. */
    public record Written(int transactions, double seconds, List<Double> timesMillis) {}

    /** Bulk work beside a load: the replay of failed rows below an id, or else the purge of rows this many days old. */
    public record Chore(Load load, long replayBelow, int purgeDays) {}

    public record ChoreDone(long rows, Written beside) {}

    public record Heap(long liveBytes, long maxBytes) {}
}
