package io.outboxee.internal.consume;

import io.outboxee.internal.consume.order.KeyHeads;
import io.outboxee.internal.consume.order.Settled;
import io.outboxee.internal.consume.order.Settlements;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.Settlement;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Writes the outcomes of one queue's rows, and renews their leases. It keeps outcomes until their write succeeds. */
final class Settler {
    private final String queue;
    private final RowTable table;
    private final Scheduler scheduler;
    private final Tasks tasks;
    private final Hooks hooks;
    private final Task task;
    private final List<HeldRow> unwritten = new ArrayList<>();
    private final Set<String> keysToRelease = new HashSet<>();
    private boolean isRetry;
    private volatile boolean ticked;
    private volatile boolean stopping;

    Settler(String queue, QueueConsumer.Shared shared, Hooks hooks) {
        this.queue = queue;
        this.hooks = hooks;
        table = shared.store().table(queue);
        scheduler = shared.scheduler();
        tasks = shared.tasks();
        task = tasks.add("settling rows and renewing leases", this::round).then(hooks::advance);
    }

    Task task() {
        return task;
    }

    void tick() {
        if (scheduler.heldRows(queue) > 0) {
            ticked = true;
            task.request();
        }
    }

    /** One round on the caller's thread, as a stopping server may refuse us another. True if all is written. */
    boolean roundWhileStopping() {
        stopping = true;
        if (scheduler.heldRows(queue) > 0) {
            ticked = true;
            task.runHere();
        }
        return task.isIdle() && scheduler.heldRows(queue) == 0;
    }

    private void round() throws SQLException {
        if (ticked) {
            ticked = false;
            renew();
        }
        write();
        releaseKeys();
    }

    private void renew() throws SQLException {
        for (Map.Entry<HeldQueue.Renewal, List<HeldRow>> each :
                scheduler.renewals(queue, tasks.now()).entrySet()) {
            List<Long> ids =
                    each.getValue().stream().map(row -> row.id).sorted().toList();
            HeldQueue.Renewal renewal = each.getKey();
            scheduler.renewed(
                    renewal,
                    each.getValue(),
                    table.inTransaction(rows -> rows.renew(renewal.token(), ids, renewal.change())));
        }
    }

    private void write() throws SQLException {
        unwritten.addAll(scheduler.takeDecided(queue));
        if (unwritten.isEmpty()) {
            return;
        }
        List<HeldRow.Ending> endings = new ArrayList<>(unwritten.size());
        unwritten.forEach(
                row -> endings.add(row.ending(outcome -> outcome.refundedAfterOutageOrStop(tasks, stopping))));
        boolean followsFailure = isRetry;
        isRetry = true;
        Instant began = tasks.now();
        Settled settled = Settlements.write(
                table, endings.stream().map(HeldRow.Ending::settlement).toList(), began);
        List<HeldRow.Ending> reported = new ArrayList<>(endings);
        Set<Settlement> missing = new HashSet<>(settled.unwritten());
        if (followsFailure && settled.lost() > 0) {
            findFailuresWrittenEarlier(reported, missing);
        }
        isRetry = false;
        unwritten.clear();
        scheduler.written(queue, endings, settled, began, tasks.now());
        for (HeldRow.Ending ending : reported) {
            Settlement settlement = ending.settlement();
            if (settlement.key() != null && settlement.change().status() != Status.PENDING) {
                keysToRelease.add(settlement.key());
            }
        }
        hooks.written(reported, new Settled(settled.lost(), missing, settled.leasedCopies()));
    }

    /**
     * Finds rows and copies that an earlier write made FAILED although it seemed to fail itself. The retry refunds their
     * attempts because of the database outage, but can no longer change those rows, so their failures must still be reported.
     */
    private void findFailuresWrittenEarlier(List<HeldRow.Ending> endings, Set<Settlement> missing) throws SQLException {
        for (int i = 0; i < endings.size(); i++) {
            HeldRow row = endings.get(i).row();
            HeldRow.Ending withoutRefund = row.ending(UnaryOperator.identity());
            Settlement first = withoutRefund.settlement();
            boolean failed = first.change().status() == Status.FAILED
                    ? table.inTransaction(rows -> Settlements.hasFailed(rows, first))
                    : missing.contains(endings.get(i).settlement())
                            && !first.queuesOfFailedCopies().isEmpty()
                            && table.inTransaction(
                                    rows -> Settlements.hasFailedCopies(rows, first, row.stored.outboxId()));
            if (failed) {
                endings.set(i, withoutRefund);
                missing.remove(first);
            }
        }
    }

    private void releaseKeys() throws SQLException {
        if (keysToRelease.isEmpty()) {
            return;
        }
        Set<String> free = new HashSet<>(keysToRelease);
        free.removeAll(scheduler.busyKeys(queue, tasks.now()));
        int released = KeyHeads.release(table, free, hooks.blocksOnFailure());
        keysToRelease.removeAll(free);
        if (released > 0) {
            hooks.released();
        }
    }

    /** Connects the settler to its queue's consumer. */
    interface Hooks {
        void written(List<HeldRow.Ending> endings, Settled settled);

        /** Parked rows have become claimable. */
        void released();

        boolean blocksOnFailure();

        void advance();
    }
}
