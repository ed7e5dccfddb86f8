package io.outboxee.internal.consume;

import io.outboxee.internal.config.EngineSettings;
import io.outboxee.internal.consume.order.KeyHeads;
import io.outboxee.internal.consume.order.Settled;
import io.outboxee.internal.consume.order.WaitingRows;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Runs the background work on one queue: claiming, settling, sweeping, and detecting rows that no node claims. */
final class QueueConsumer implements Settler.Hooks {
    private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(30);
    private static final Duration ABANDON_INTERVAL = Duration.ofSeconds(5);

    private final String queue;
    private final Shared shared;
    private final Claimer claimer;
    private final Settler settler;
    private final UnclaimedRows unclaimed;
    private final Task sweeper;
    private final Task abandoner;
    private final Task exchanger;
    private volatile Audience audience;
    private volatile boolean hasRows = true;

    QueueConsumer(String queue, Shared shared, Audience audience, EngineSettings defaults) {
        this.queue = queue;
        this.shared = shared;
        this.audience = audience;
        claimer = new Claimer(queue, shared, this::advance);
        settler = new Settler(queue, shared, this);
        unclaimed = new UnclaimedRows(shared.store().table(queue), defaults, shared.tasks());
        sweeper = shared.tasks()
                .add("the sweep for parked rows", this::sweep)
                .every(() -> this.audience.rulesFor(queue).mayClaim() && (hasRows || queue.equals(Registry.OUTBOX))
                        ? Optional.of(SWEEP_INTERVAL)
                        : Optional.empty())
                .then(this::advance);
        abandoner = shared.tasks()
                .add("freeing the rows of a failed claim", claimer::abandonFailedClaims)
                .every(() -> claimer.hasFailedClaims() ? Optional.of(ABANDON_INTERVAL) : Optional.empty())
                .then(this::advance);
        exchanger = shared.tasks()
                .add("asking the rate limit for permits", this::exchangePermits)
                .then(this::advance);
    }

    /** Takes the result of a poll. */
    void surveyed(Audience latest, boolean pending) {
        boolean becomesShared = audience.subscriptionOf(queue).isPresent()
                && latest.subscriptionOf(queue).isEmpty();
        boolean hasLostListeners = !audience.equals(latest)
                && !audience.movedFrom(queue)
                        .keySet()
                        .containsAll(latest.movedFrom(queue).keySet());
        audience = latest;
        hasRows = pending;
        if ((becomesShared || hasLostListeners) && latest.rulesFor(queue).mayClaim()) {
            sweeper.request();
        }
        if (pending) {
            wake();
        }
    }

    void tick(Instant now) {
        if (!hasRows || audience.isHeld(queue) || shared.scheduler().isAttended(queue, now)) {
            unclaimed.reset(now);
        }
        claimer.keysMayBeFree();
        settler.tick();
        startIfDue();
    }

    /** Says that a transaction has just committed rows. Never blocks. */
    void committed() {
        claimer.committed();
        startIfDue();
    }

    /** Says that there may be rows to claim. Never blocks. */
    void wake() {
        claimer.wake();
        startIfDue();
    }

    @Override
    public void released() {
        claimer.rewind();
        startIfDue();
    }

    @Override
    public void advance() {
        shared.startWorkers().run();
        startIfDue();
    }

    /** Starts the write and the claims that are due. */
    void startIfDue() {
        Scheduler.Due due = shared.scheduler().due(queue, shared.tasks().now());
        if (due.write()) {
            settler.task().request();
        }
        if (due.exchangePermits()) {
            exchanger.request();
        }
        claimer.startIfDue(due);
        shared.waiters().startIfDue();
    }

    private void exchangePermits() throws SQLException {
        Permits.Exchange exchange =
                shared.scheduler().beginExchange(queue, shared.tasks().now()).orElse(null);
        if (exchange == null) {
            return;
        }
        PermitLedger ledger = null;
        try {
            ledger = PermitLedger.parse(shared.store()
                    .subscriptions()
                    .changePermits(
                            exchange.subscription(),
                            text -> PermitLedger.parse(text).after(exchange).text()));
        } finally {
            shared.scheduler().exchanged(exchange, ledger, shared.tasks().now());
        }
    }

    @Override
    public boolean blocksOnFailure() {
        return audience.blocksOnFailure(queue);
    }

    @Override
    public void written(List<HeldRow.Ending> endings, Settled settled) {
        shared.waiters().written(endings);
        shared.reporter().report(endings, settled, audience);
        Instant now = shared.tasks().now();
        unclaimed.reset(now);
        claimer.keysMayBeFree();
        Set<String> copiedTo = new TreeSet<>();
        for (HeldRow.Ending ending : endings) {
            Change change = ending.settlement().change();
            Instant dueAt = change.dueAt();
            if (change.status() == Status.PENDING && dueAt == null) {
                claimer.rewind();
            } else if (change.status() == Status.PENDING && dueAt != null && dueAt.isBefore(now)) {
                claimer.wake();
            } else if (change.status() != Status.PUBLISHED
                    && !ending.row().run.isShared()
                    && audience.subscriptionOf(queue).isEmpty()) {
                // A second subscription has appeared since the row was claimed.
                sweeper.request();
            }
            ending.settlement().copies().forEach(copy -> copiedTo.add(copy.queue()));
        }
        copiedTo.forEach(shared.copied());
    }

    /** Frees rows that no claim would find, such as a parked row whose node died before it could release it. */
    private void sweep() throws SQLException {
        Audience current = audience;
        RowTable table = shared.store().table(queue);
        Map<String, String> left = current.movedFrom(queue);
        if (!left.isEmpty() && !queue.equals(Registry.OUTBOX) && blocksOnFailure()) {
            WaitingRows.freeMovedListeners(table, left, shared.tasks().now()).forEach(shared.copied());
        }
        int moved = WaitingRows.makeDue(
                table,
                current.subscriptionOf(queue).isEmpty(),
                left.keySet(),
                shared.tasks().now());
        if (moved > 0) {
            sweeper.request();
        }
        if (moved + KeyHeads.releaseAll(table, blocksOnFailure()) > 0) {
            claimer.rewind();
        }
        if (queue.equals(Registry.OUTBOX)) {
            Store.Step step = shared.store()
                    .failRowsFinishedElsewhere(
                            row -> !current.sharesOfOutboxRow(row, DeliveryNote.parse(row.delivery()))
                                    .isEmpty());
            if (step.failed() > 0) {
                shared.reporter().takenByLaraFly(step.failed());
            }
            if (step.more()) {
                sweeper.request();
            }
        }
    }

    /** The failures and hangs of claiming and settling. They come first in a report, as they cause other stalls. */
    List<Stall> causes() {
        return Stream.of(Stream.of(settler.task()), claimer.tasks(), Stream.of(exchanger))
                .flatMap(tasks -> tasks)
                .flatMap(task -> task.stall().stream())
                .toList();
    }

    /** The stalls that are reported only if nothing else explains why rows do not move. */
    List<Stall> fallbackStalls() {
        String reason = audience.registry()
                .listenerOf(queue)
                .map(listener -> "events wait for a node that has the listener " + LogText.quote(listener.id()))
                .orElse(
                        "rows are due, and no node claims them. Either none consumes, or another transaction has locked them");
        return Stream.concat(
                        sweeper.stall().stream(), unclaimed.since().map(since -> new Stall(since, reason)).stream())
                .toList();
    }

    /** While the engine stops: writes what there is, on the caller's thread. True once nothing is left to do. */
    boolean windDown() {
        // Permits that are not given back would be lost to the other nodes for a while.
        exchanger.runHere();
        boolean quiet =
                exchanger.isIdle() && claimer.tasks().allMatch(Task::isIdle) && sweeper.isIdle() && unclaimed.isIdle();
        return settler.roundWhileStopping() && quiet;
    }

    /** Hands back the rows of failed claims. Call it at shutdown, after the last claim has ended. */
    void abandonFailedClaims() {
        if (claimer.hasFailedClaims()) {
            abandoner.runHere();
        }
    }

    /**
     * What the consumers of one engine have in common.
     *
     * @param copied is given each queue that has got new copies
     */
    record Shared(
            Store store,
            Scheduler scheduler,
            Tasks tasks,
            Reporter reporter,
            Waiters waiters,
            Function<Registry, Audience> audiences,
            RandomGenerator random,
            Runnable startWorkers,
            Consumer<String> copied) {}
}
