package io.outboxee.benchmark.rig;

import static org.awaitility.Awaitility.await;

import io.outboxee.benchmark.app.Controls.Command;
import io.outboxee.benchmark.app.Messages.Heard;
import io.outboxee.benchmark.app.Messages.Progress;
import java.time.Duration;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;

/** What a node heard in one turn. It cannot be made if an event came twice or out of order. */
public final class Deliveries {

    private static final Duration STALL = Duration.ofSeconds(90);
    private static final Duration NEWS_INTERVAL = Duration.ofSeconds(10);

    private final Heard heard;
    private final BitSet numbers;

    public Deliveries(Heard heard) {
        this.heard = heard;
        numbers = BitSet.valueOf(Base64.getDecoder().decode(heard.numbers()));
        int repeats = heard.calls() - count();
        check(repeats == 0, repeats + " deliveries were repeats");
        check(heard.outOfOrder() == 0, "Events of one key came out of order");
    }

    /** Waits for this many deliveries, then stops whatever was started on the node. */
    public static Deliveries collect(Node node, int goal) {
        return collect(node, goal, () -> {});
    }

    /** Likewise, doing something at each look. */
    public static Deliveries collect(Node node, int goal, Runnable meanwhile) {
        Watch watch = new Watch(node, goal);
        Heard heard;
        try {
            await().forever().pollInSameThread().dontCatchUncaughtExceptions().until(() -> {
                meanwhile.run();
                return watch.isDone();
            });
        } finally {
            heard = node.ask(Command.FINISH, Heard.class);
        }
        return new Deliveries(heard);
    }

    /** Waits until each of a node's named consumers has all of this many events. */
    public static List<Deliveries> collectIn(List<String> consumers, Node node, int count) {
        collect(node, count * consumers.size());
        return consumers.stream()
                .map(name -> new Deliveries(node.ask(Command.HEARD_IN, name, Heard.class)).ofAll(count))
                .toList();
    }

    /** Requires the events numbered from 0 up to this count, and no others. */
    public Deliveries ofAll(int count) {
        check(count() == count, count() + " events were delivered instead of " + count);
        return below(count);
    }

    public Deliveries below(int bound) {
        check(numbers.length() <= bound, "Event " + (numbers.length() - 1) + " should not have been delivered");
        return this;
    }

    public int count() {
        return numbers.cardinality();
    }

    /** From the start of the contender to its last delivery. */
    public double perSecond() {
        return rateSince(heard.started());
    }

    public double perSecondOnceFlowing() {
        return rateSince(heard.first());
    }

    public List<Double> delaysMillis() {
        return heard.delaysMillis();
    }

    public static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }

    private double rateSince(long start) {
        return count() * 1e6 / Math.max(1, heard.last() - start);
    }

    private static final class Watch {
        private final Node node;
        private final int goal;
        private int delivered;
        private long movedAt = System.nanoTime();
        private long toldAt = movedAt;

        Watch(Node node, int goal) {
            this.node = node;
            this.goal = goal;
        }

        boolean isDone() {
            Progress progress = node.ask(Command.PROGRESS, Progress.class);
            check(progress.failure().isEmpty(), progress.failure());
            int soFar = progress.delivered();
            long now = System.nanoTime();
            movedAt = soFar > delivered ? now : movedAt;
            delivered = soFar;
            check(now - movedAt < STALL.toNanos(), "Deliveries stopped at " + soFar + " of " + goal);
            if (now - toldAt > NEWS_INTERVAL.toNanos()) {
                toldAt = now;
                Console.say("    %,d of %,d", soFar, goal);
            }
            return soFar >= goal;
        }
    }
}
