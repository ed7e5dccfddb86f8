package io.outboxee.internal.engine;

import io.outboxee.internal.engine.order.Claim;
import io.outboxee.internal.engine.order.Claims;
import io.outboxee.internal.model.ClaimRequest;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.store.RowTable;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

/**
 * Keeps the scheduler supplied with one queue's rows. While a backlog waits and the workers run out of rows, a second claim
 * runs beside the first, if the database lets it pass over the first one's rows.
 */
final class Claimer {
    private static final int WIDEST_WINDOW = 2000;

    private final String queue;
    private final RowTable table;
    private final Claims claims;
    private final Scheduler scheduler;
    private final Function<Registry, Audience> audiences;
    private final Tasks tasks;
    private final Series first;
    private final Series second;
    private final ClaimCursor cursor = new ClaimCursor();

    /** The claims that failed, until their leases would have ended. One that timed out may still commit. */
    private final Queue<ClaimRequest> failed = new ConcurrentLinkedQueue<>();

    private volatile boolean woken;
    private volatile boolean starved;
    private volatile boolean mayOverlap;
    private volatile boolean waitsForBusyKeys;
    private volatile int window;

    Claimer(String queue, QueueConsumer.Shared shared, Runnable advance) {
        this.queue = queue;
        table = shared.store().table(queue);
        scheduler = shared.scheduler();
        audiences = shared.audiences();
        tasks = shared.tasks();
        claims = new Claims(table, queue, registry -> audiences.apply(registry).rulesFor(queue), shared.random());
        first = new Series(true, advance);
        second = new Series(false, advance);
    }

    /** Says that rows may have been committed, or may have come due. */
    void wake() {
        cursor.wake();
        woken = true;
    }

    /** Says that rows of any age may have become claimable. */
    void rewind() {
        cursor.rewind();
        woken = true;
    }

    /** Says that keys have been settled, or that other nodes have had time to settle theirs. */
    void keysMayBeFree() {
        woken |= waitsForBusyKeys;
    }

    void startIfDue(Scheduler.Due due) {
        if (due.hasRoom()) {
            first.startIfDue(due);
            second.startIfDue(due);
        }
    }

    List<Task> tasks() {
        return List.of(first.task, second.task);
    }

    boolean hasFailedClaims() {
        return !failed.isEmpty();
    }

    /** Frees what failed claims have leased by now, which would otherwise be held by nobody until the leases end. */
    void abandonFailedClaims() throws SQLException {
        for (ClaimRequest request : failed) {
            if (claims.abandon(request) > 0) {
                rewind();
            }
        }
        failed.removeIf(request -> request.until().isBefore(tasks.now()));
    }

    // A look at all rows is slow behind an old snapshot. The second series then takes those, so new rows do not wait.
    private boolean secondLooksAtAll() {
        return mayOverlap && cursor.isSlow();
    }

    private void accept(Claim claim, ClaimRequest request) throws SQLException {
        // A long queue behind a blocked key is parked in ever larger steps, to reach the rows beyond it.
        window = claim.parked() > request.window() / 2 ? Math.min(request.window() * 4, WIDEST_WINDOW) : 0;
        mayOverlap = table.allowsParallelClaims();
        waitsForBusyKeys = claim.waitsForBusyKeys();
        Instant now = tasks.now();
        cursor.reached(request.range(), claim.frontier(), claim.more(), request.now(), now);
        Audience readers = audiences.apply(claim.registry());
        starved = scheduler.claimed(queue, request, claim, readers, now)
                && mayOverlap
                && claim.more()
                && !claim.waitsForBusyKeys();
        woken |= claim.more();
    }

    /** Claims that follow each other. */
    private final class Series {
        private final boolean leads;
        private final Task task;
        private boolean lastFailed;

        Series(boolean leads, Runnable advance) {
            this.leads = leads;
            task = tasks.add("claiming rows", this::claim).then(advance);
        }

        void startIfDue(Scheduler.Due due) {
            if (isWanted(due) && task.isIdle()) {
                task.request();
            }
        }

        private boolean isWanted(Scheduler.Due due) {
            boolean looksAtAll = leads != secondLooksAtAll() && cursor.owesFullLook(tasks.now());
            return looksAtAll || (leads ? woken || due.hasRunsToContinue() : starved);
        }

        private void claim() throws SQLException {
            if (lastFailed) {
                abandonFailedClaims();
                lastFailed = false;
            }
            // Cleared first: a commit from here on may be too late for this claim, and must bring another.
            woken &= !leads;
            Instant now = tasks.now();
            ClaimRequest request = scheduler
                    .beginClaim(queue, window, () -> cursor.next(now, leads && secondLooksAtAll()), now)
                    .orElse(null);
            if (request == null) {
                woken |= leads;
                return;
            }
            try {
                accept(claims.claim(request), request);
            } catch (SQLException | RuntimeException | Error failure) {
                scheduler.claimEnded(queue, request, tasks.now());
                failed.add(request);
                lastFailed = true;
                starved = false;
                rewind();
                throw failure;
            }
        }
    }
}
