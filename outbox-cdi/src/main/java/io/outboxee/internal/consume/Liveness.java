package io.outboxee.internal.consume;

import io.outboxee.internal.config.EngineSettings;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.store.Heartbeats;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.subscription.Membership;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reports that this node is alive, and ends the leases of nodes that have stopped reporting, so that their keys need not
 * wait out a whole lease.
 *
 * <p>A row must never be taken from a node that is still in a call with it. Two rules ensure that.
 *
 * <ul>
 *   <li>A node that has reported once stops its calls when two thirds of its time-out pass without another report.
 *   <li>The other nodes wait for the whole time-out. They measure it by counting their own consecutive reports during
 *       which that node's heartbeat did not change. So no clocks are compared, and a database outage does not count as
 *       silence.
 * </ul>
 *
 * <p>A node that has never reported is unknown to the others, and its rows wait for their leases. So do those of LaraFly and
 * of earlier releases.
 */
final class Liveness {

    private static final System.Logger LOG = System.getLogger(Liveness.class.getName());
    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(5);
    private static final int FEWEST_REPORTS_PER_TIMEOUT = 6;

    /**
     * Retries become rare, because each briefly blocks a pool that is too small. They go on, as it may only be busy.
     */
    private static final Backoff UNTIL_NEXT_RESERVATION = new Backoff(Duration.ofSeconds(10), Duration.ofHours(1));

    private final Store store;
    private final String node;
    private final EngineSettings settings;
    private final Duration interval;
    private final Scheduler scheduler;
    private final Map<String, QueueConsumer> consumers;
    private final Tasks tasks;
    private final Task reporting;
    private final Task takingOver;

    /** For the latest heartbeat of each node, the number of our own reports during which it has not changed. */
    private Map<Heartbeats.Beat, Integer> silences = Map.of();

    private long beats;
    private int failedReservations;
    private boolean suspended;
    private volatile Optional<Duration> untilNextRound;
    private volatile List<Heartbeats.Beat> dead = List.of();
    private volatile @Nullable Heartbeats heartbeats;

    /** The period in which calls may run. Null before the first report, when no node can take this one for dead. */
    private volatile @Nullable Delay permission;

    private volatile boolean closed;

    /** The consumers are a live view, by queue. */
    Liveness(
            Store store,
            Membership node,
            EngineSettings settings,
            Scheduler scheduler,
            Map<String, QueueConsumer> consumers,
            Tasks tasks) {
        this.store = store;
        this.node = node.node();
        this.settings = settings;
        this.scheduler = scheduler;
        this.consumers = consumers;
        this.tasks = tasks;
        interval = Collections.min(
                List.of(LONGEST_INTERVAL, settings.nodeTimeout().dividedBy(FEWEST_REPORTS_PER_TIMEOUT)));
        boolean wanted = settings.nodeTimeout().compareTo(settings.lease()) < 0
                && !node.consumed().isEmpty();
        untilNextRound = wanted ? Optional.of(interval) : Optional.empty();
        reporting = tasks.add("reporting that this node is alive", this::round).every(() -> untilNextRound);
        // A task of its own, as it needs the pool and may wait for locks.
        takingOver = tasks.add("taking over the rows of a dead node", this::takeOver);
    }

    /**
     * Stops all calls if this node has not reported for too long. Workers ask before each call, because after a long pause of
     * the process they may well run before the next tick.
     */
    void stopCallsIfSilent() {
        Delay current = permission;
        if (current != null && current.isOver(tasks.now())) {
            suspendIfStill(current);
        }
    }

    Stream<Stall> stalls() {
        return Stream.concat(reporting.stall().stream(), takingOver.stall().stream());
    }

    /** Gives the connection back. The last heartbeat stays, so that others free whatever rows this node could not settle. */
    void close() {
        closed = true;
        Heartbeats reserved = heartbeats;
        if (reserved != null) {
            reserved.close();
        }
    }

    private void round() throws SQLException {
        if (heartbeats == null) {
            reserve();
        }
        Heartbeats reserved = heartbeats;
        if (closed) {
            close();
        } else if (reserved != null) {
            report(reserved);
        }
    }

    private void reserve() {
        try {
            heartbeats = store.reserveHeartbeats(interval).orElse(null);
            untilNextRound = heartbeats == null ? Optional.empty() : Optional.of(interval);
            if (failedReservations > 0 && heartbeats != null) {
                LOG.log(Level.INFO, subject() + " has now reserved a connection for its heartbeat");
            }
        } catch (SQLException failure) {
            untilNextRound = Optional.of(UNTIL_NEXT_RESERVATION.delay(++failedReservations));
            LOG.log(
                    failedReservations == 1 ? Level.WARNING : Level.DEBUG,
                    subject()
                            + " could not reserve a connection for its heartbeat, which takes three free ones in the pool."
                            + " Until it can, its rows would wait for their leases after a crash. The cause: "
                            + LogText.describe(failure));
        }
    }

    private void report(Heartbeats reserved) throws SQLException {
        // It counts from before the write, which is the earliest that others can see it.
        Delay renewed =
                Delay.of(tasks.now(), settings.nodeTimeout().multipliedBy(2).dividedBy(3));
        if (permission == null) {
            // Even a first report that seems to fail may have been stored.
            permission = renewed;
        }
        // If the report fails, the count restarts. Other nodes may be slower to recover from a database outage.
        Map<Heartbeats.Beat, Integer> earlier = silences;
        silences = Map.of();
        dead = List.of();
        List<Heartbeats.Beat> latest = reserved.report(new Heartbeats.Beat(node, ++beats, settings.nodeTimeout()));
        renew(renewed);
        Map<Heartbeats.Beat, Integer> counted = new HashMap<>();
        latest.forEach(beat -> counted.put(beat, earlier.getOrDefault(beat, -1) + 1));
        silences = counted;
        dead = counted.entrySet().stream()
                .filter(each -> interval.multipliedBy(each.getValue())
                                .compareTo(each.getKey().timeout())
                        >= 0)
                .map(Map.Entry::getKey)
                .toList();
        if (!dead.isEmpty()) {
            takingOver.request();
        }
    }

    private synchronized void suspendIfStill(Delay lapsed) {
        if (!suspended && lapsed.equals(permission)) {
            suspended = true;
            tasks.refundCallsInProgress();
            scheduler.suspend(tasks.now()).forEach(call -> call.thread.interrupt());
            LOG.log(
                    Level.WARNING,
                    subject() + " has not been able to report since " + lapsed.start()
                            + ", and may soon be taken for dead."
                            + " It interrupts its calls, and begins none until it can report again");
        }
    }

    private synchronized void renew(Delay renewed) {
        // The leased rows may have been taken over during a pause of the process that nothing has noticed yet.
        stopCallsIfSilent();
        permission = renewed;
        if (suspended && tasks.isOpen() && !renewed.isOver(tasks.now())) {
            suspended = false;
            scheduler.resume(tasks.now());
            LOG.log(Level.INFO, subject() + " reports again, and resumes its calls");
        }
    }

    private void takeOver() throws SQLException {
        for (Heartbeats.Beat last : dead) {
            Instant now = tasks.now();
            int ended = Objects.requireNonNull(heartbeats)
                    .takeOver(
                            last,
                            consumers.keySet(),
                            now,
                            now.plus(settings.lease().multipliedBy(2)));
            if (ended > 0) {
                LOG.log(
                        Level.WARNING,
                        subject() + " takes over " + ended + " rows from the node " + LogText.quote(last.node())
                                + ", which has been silent for "
                                + last.timeout().toSeconds() + " seconds");
                consumers.values().forEach(QueueConsumer::released);
            }
        }
    }

    private String subject() {
        return "The outbox on " + LogText.quote(store.name());
    }
}
