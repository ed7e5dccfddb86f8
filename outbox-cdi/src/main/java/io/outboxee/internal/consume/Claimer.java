package io.outboxee.internal.consume;

import io.outboxee.internal.consume.order.Claim;
import io.outboxee.internal.consume.order.Claims;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.subscription.Rebuilds;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Keeps the scheduler supplied with one queue's rows.
 *
 * <p>One claim runs at a time, unless quick listeners keep running dry under a backlog. A second claim then overlaps the first.
 * The two stand to each other as the claims of two nodes do, so a key's order needs nothing more.
 */
final class Claimer {
    private static final int WIDEST_WINDOW = 2000;

    private final String queue;
    private final RowTable table;
    private final Claims claims;
    private final SubscriptionStore subscriptions;
    private final Scheduler scheduler;
    private final Function<Registry, Audience> audiences;
    private final Tasks tasks;
    private final List<Lane> lanes;
    private final ClaimCursor cursor = new ClaimCursor();
    private final CommitFlood flood = new CommitFlood();

    /** The claims that failed, until their leases would have ended. One that timed out may still commit. */
    private final Queue<ClaimRequest> failed = new ConcurrentLinkedQueue<>();

    private volatile boolean woken;
    private volatile boolean waitsForBusyKeys;
    private volatile boolean mayOverlap;
    private volatile int window;

    Claimer(String queue, QueueConsumer.Shared shared, Runnable advance) {
        this.queue = queue;
        scheduler = shared.scheduler();
        subscriptions = shared.store().subscriptions();
        audiences = shared.audiences();
        tasks = shared.tasks();
        table = shared.store().table(queue);
        claims = new Claims(table, queue, registry -> audiences.apply(registry).rulesFor(queue), shared.random());
        lanes = List.of(new Lane(advance), new Lane(advance));
    }

    /** Says that rows may have been committed, or may have come due. */
    void wake() {
        cursor.wake();
        woken = true;
    }

    /** Says that a transaction has just committed rows. */
    void committed() {
        flood.committed(tasks.now());
        wake();
    }

    /** Says that rows of any age may have become claimable. */
    void rewind() {
        cursor.rewind();
        woken = true;
    }

    /** Says that keys have been settled, or that other nodes have had time to settle theirs. */
    void keysMayBeFree() {
        if (waitsForBusyKeys) {
            woken = true;
        }
    }

    void startIfDue(Scheduler.Due due) {
        if (!due.hasRoom() || !flood.mayClaim(tasks.now())) {
            return;
        }
        Task first = lanes.get(0).task;
        Task second = lanes.get(1).task;
        if (first.isIdle() && second.isIdle()) {
            if (woken || due.hasRunsToContinue() || cursor.isFullScanDue(tasks.now())) {
                first.request();
            }
        } else if (mayOverlap && due.workersRunDry() && (first.isIdle() || second.isIdle())) {
            (first.isIdle() ? first : second).request();
        }
    }

    Stream<Task> tasks() {
        return lanes.stream().map(lane -> lane.task);
    }

    boolean hasFailedClaims() {
        return !failed.isEmpty();
    }

    /** Hands back the rows that failed claims did lease, which would otherwise wait until their leases expire. */
    void abandonFailedClaims() throws SQLException {
        for (ClaimRequest request : failed) {
            if (claims.abandon(request) > 0) {
                rewind();
            }
        }
        failed.removeIf(request -> request.until().isBefore(tasks.now()));
    }

    private void accept(Claim claim, ClaimRequest request) throws SQLException {
        // Without locks to pass over, two claims would only race for the same rows.
        mayOverlap = claim.more()
                && claim.frontier().clean()
                && claim.parked() == 0
                && claim.rows().size() == request.limit()
                && table.skipsLockedRows();
        // A long backlog behind a blocked key is parked in growing steps, to reach the rows of other keys sooner.
        window = claim.parked() > request.window() / 2 ? Math.min(request.window() * 4, WIDEST_WINDOW) : 0;
        waitsForBusyKeys = claim.waitsForBusyKeys();
        Instant now = tasks.now();
        cursor.reached(request.range(), claim.frontier(), claim.more(), request.now(), now);
        flood.claimed(claim.more(), request.now(), now);
        scheduler.claimed(queue, request, claim, audiences.apply(claim.registry()), now);
        if (claim.more()) {
            woken = true;
        }
    }

    /** Makes one claim after another. */
    private final class Lane {
        final Task task;
        private boolean lastFailed;
        private Map<String, Long> knownRebuilds = Map.of();

        Lane(Runnable advance) {
            task = tasks.add("claiming rows", this::claim).then(advance);
        }

        private void claim() throws SQLException {
            if (lastFailed) {
                abandonFailedClaims();
                lastFailed = false;
            }
            // Cleared first: a commit from here on may be too late for this claim, and must bring another.
            woken = false;
            Instant now = tasks.now();
            ClaimRequest request = scheduler
                    .beginClaim(queue, window, () -> cursor.next(now), now)
                    .orElse(null);
            if (request == null) {
                woken = true;
                return;
            }
            try {
                Claim claim = claims.claim(request);
                if (mayHaveMissedARebuild(claim, request)) {
                    claims.abandon(request);
                    scheduler.claimEnded(queue, request, tasks.now());
                    rewind();
                } else {
                    accept(claim, request);
                }
            } catch (SQLException | RuntimeException | Error failure) {
                scheduler.claimEnded(queue, request, tasks.now());
                failed.add(request);
                lastFailed = true;
                mayOverlap = false;
                rewind();
                throw failure;
            }
        }

        /** A rebuild may have looked for leases before a slow claim committed its own, and so would not wait for its calls. */
        private boolean mayHaveMissedARebuild(Claim claim, ClaimRequest request) throws SQLException {
            if (claim.rows().isEmpty()
                    || !Delay.of(request.now(), Rebuilds.LONGEST_UNCHECKED_CLAIM)
                            .isOver(tasks.now())) {
                return false;
            }
            Map<String, Long> before = knownRebuilds;
            knownRebuilds = subscriptions.registry().rebuilds();
            return !knownRebuilds.equals(before);
        }
    }
}
