package io.outboxee.internal.consume;

import io.outboxee.internal.config.EngineSettings;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.store.DeliveredRun;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one queue that this node has leased: those being delivered, and those whose outcome is not written yet.
 */
final class HeldQueue {
    /** Batches that may be held beyond one for each worker: waiting for one, or waiting to be written. */
    private static final int SPARE_BATCHES = 8;

    /** A key whose run is this long probably has more rows, so the next claim asks for them. */
    private static final int SHORTEST_CONTINUED_RUN = 3;

    /** How soon a row's note is updated after a listener finishes. A crash repeats only the calls not saved yet. */
    private static final Duration SAVE_PROGRESS_AFTER = Duration.ofSeconds(1);

    final String name;
    final OutcomeBuffer decided = new OutcomeBuffer();
    final ClaimSize claimSize = new ClaimSize();

    /** Null for the outbox while several subscriptions share it. */
    @Nullable
    SubscriptionScheduler subscription;

    EngineSettings settings;
    boolean mayClaim;
    boolean favoursDueRows;

    /** How many of its deliveries wait for a worker, with those that follow them in their keys. */
    int waitingForWorkers;

    private final Set<HeldRow> undecided = new LinkedHashSet<>();
    private final Map<String, DeliveredRun> runsToContinue = new HashMap<>();
    private final List<String> keysBeingContinued = new ArrayList<>();
    private final Consumer<Outcome> watcher;
    private int unwritten;
    private long everDecided;

    /** The last argument is given each outcome as soon as it is decided. */
    HeldQueue(String name, EngineSettings settings, Consumer<Outcome> watcher) {
        this.watcher = watcher;
        this.name = name;
        this.settings = settings;
    }

    void add(HeldRow row) {
        undecided.add(row);
    }

    Stream<HeldRow> undecided() {
        return undecided.stream();
    }

    int undecidedRows() {
        return undecided.size();
    }

    long everDecided() {
        return everDecided;
    }

    /** Counts the leased rows, including those whose outcome is not written yet. */
    int size() {
        return undecided.size() + unwritten;
    }

    /** How many more rows may be held before claims stop. */
    int room() {
        // Claims that have grown need room for one in calls, and for one that is being written.
        int growth = 2 * (claimSize.limit(settings) - settings.batchSize());
        return (settings.concurrency() + SPARE_BATCHES) * settings.batchSize() + growth - size();
    }

    /** A single worker gets the rows in the order of their ids, which overlapping claims would not keep. */
    boolean runsDry(int claimLimit) {
        return waitingForWorkers == 0 && claimLimit > settings.batchSize() && settings.concurrency() > 1;
    }

    /** Records one subscription's outcome for a row. */
    void decide(Outcome outcome, Instant now) {
        HeldRow row = outcome.delivery().row;
        row.add(outcome);
        watcher.accept(outcome);
        row.run.undecided--;
        if (row.run.isShared()) {
            finishIfDecided(row.run, now);
        } else if (row.id != HeldRow.NOT_INSERTED) {
            finish(row, now);
        }
    }

    /** A shared run is settled as a whole, so that no row's copy can be made before that of an earlier row of its key. */
    void finishIfDecided(Run run, Instant now) {
        if (run.undecided == 0) {
            run.rows.forEach(row -> finish(row, now));
        }
    }

    void finish(HeldRow row, Instant now) {
        Run run = row.run;
        undecided.remove(row);
        unwritten++;
        everDecided++;
        run.mayBeContinued &= row.isDelivered() && row.lease.holdsAt(now);
        boolean endsRun = run.undecided == 0 && row.equals(run.rows.get(run.rows.size() - 1));
        decided.add(row, run.undecided == 0 && waitingForWorkers == 0);
        String key = row.stored.key();
        if (endsRun && key != null && run.mayBeContinued && run.rows.size() >= SHORTEST_CONTINUED_RUN) {
            runsToContinue.put(
                    key,
                    new DeliveredRun(
                            row.lease.token(),
                            run.rows.stream().map(each -> each.id).collect(Collectors.toSet())));
        }
    }

    void written(int count) {
        unwritten -= count;
    }

    boolean hasRunsToContinue() {
        return !runsToContinue.isEmpty();
    }

    /** The keys that a claim is to continue without waiting for their last rows to be written. {@link #continued} must follow. */
    Map<String, DeliveredRun> takeRunsToContinue() {
        Map<String, DeliveredRun> taken = Map.copyOf(runsToContinue);
        runsToContinue.clear();
        keysBeingContinued.addAll(taken.keySet());
        return taken;
    }

    void continued(Set<String> keys, Instant now) {
        keys.forEach(keysBeingContinued::remove);
        if (!keys.isEmpty() && !busyKeys(now).containsAll(keys)) {
            decided.keysFreed();
        }
    }

    /** The keys whose next rows this node holds or is claiming, so their parked rows need no release yet. */
    Set<String> busyKeys(Instant now) {
        Set<String> keys = new HashSet<>(keysBeingContinued);
        for (HeldRow row : undecided) {
            if (row.stored.key() != null && row.lease.holdsAt(now)) {
                keys.add(row.stored.key());
            }
        }
        return keys;
    }

    /** Whether this node is at work on the queue. The row of a call that never returns does not count once its lease is over. */
    boolean isAttended(Instant now) {
        return unwritten > 0 || undecided.stream().anyMatch(row -> row.lease.holdsAt(now));
    }

    /**
     * The rows whose lease needs renewing, or whose progress should be saved. Shared outbox rows are skipped, as they
     * are settled within {@link Pace#ROW_TIME}.
     */
    Map<Renewal, List<HeldRow>> renewals(Instant now) {
        Map<Renewal, List<HeldRow>> renewals = new LinkedHashMap<>();
        Instant low = now.plus(settings.lease().dividedBy(2));
        for (HeldRow row : undecided) {
            if (row.run.isShared() || row.id == HeldRow.NOT_INSERTED || !row.lease.holdsAt(now)) {
                continue;
            }
            Delivery delivery = row.deliveries.get(0);
            Call call = delivery.call;
            CallSupervisor supervisor = delivery.subscription.supervisor;
            if (call != null && supervisor.isOverdue(call, now)) {
                continue;
            }
            Optional<String> error = call == null ? Optional.empty() : supervisor.unreportedTimeout(call, now);
            if (!row.lease.holdsAt(low)
                    || delivery.isUnsavedSince(now.minus(SAVE_PROGRESS_AFTER))
                    || error.isPresent()) {
                Change change = Change.waitUntil(now.plus(settings.lease()));
                change = delivery.isUnsavedSince(now) ? change.withNote(delivery.note()) : change;
                change = error.isPresent()
                        ? change.withAttempts(delivery.attempts + 1).withError(error.get())
                        : change;
                renewals.computeIfAbsent(new Renewal(row.lease.token(), change), unused -> new ArrayList<>())
                        .add(row);
            }
        }
        return renewals;
    }

    static void renewed(Renewal renewal, List<HeldRow> rows, Set<Long> kept) {
        Change change = renewal.change();
        for (HeldRow row : rows) {
            row.lease = kept.contains(row.id)
                    ? row.lease.renewed(Objects.requireNonNull(change.dueAt()))
                    : row.lease.lost();
            Delivery delivery = row.deliveries.get(0);
            if (change.note() != null) {
                delivery.saved(change.note());
            }
            // The row may have gone on to its next call while this was written.
            if (change.error() != null && delivery.call != null && delivery.call.timedOut) {
                delivery.call.reported = true;
            }
        }
    }

    /** What one statement writes. */
    record Renewal(String token, Change change) {}
}
