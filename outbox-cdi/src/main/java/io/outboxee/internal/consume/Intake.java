package io.outboxee.internal.consume;

import io.outboxee.internal.consume.order.CopiesAhead;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Turns the runs of one claim into deliveries. It is used under the scheduler's lock. */
final class Intake {
    private static final String FOR_ANOTHER_NODE = "another node";

    private final HeldQueue queue;
    private final Lease lease;
    private final Audience readers;
    private final CopiesAhead ahead;
    private final Predicate<String> takesWork;
    private final StuckRows waitingForNodes;
    private final Instant now;

    Intake(
            HeldQueue queue,
            Lease lease,
            Audience readers,
            CopiesAhead ahead,
            Predicate<String> takesWork,
            StuckRows waitingForNodes,
            Instant now) {
        this.waitingForNodes = waitingForNodes;
        this.queue = queue;
        this.lease = lease;
        this.readers = readers;
        this.ahead = ahead;
        this.takesWork = takesWork;
        this.now = now;
    }

    /** For rows that one subscription has to itself. Each keeps its own attempts and error, and is settled by itself. */
    void admit(List<StoredRow> rows, SubscriptionScheduler subscription) {
        Run run = new Run(queue, null);

        Deque<Delivery> keyQueue = new ArrayDeque<>(rows.size());
        for (StoredRow stored : rows) {
            HeldRow row = hold(stored, run);
            Distribution distribution = distribute(row);
            List<Subscriber> listeners = distribution.offers.isEmpty()
                    ? List.of()
                    : distribution.offers.get(0).here();
            Delivery delivery = new Delivery(row, subscription, listeners, stored.attempts(), keyQueue);
            refusal(row, distribution, subscription.policy, false)
                    .or(() -> listeners.isEmpty() && !row.copies.isEmpty()
                            ? Optional.of(Change.PUBLISH)
                            : Optional.empty())
                    .ifPresent(change -> delivery.record(new CallResult.Ended(change), now));
            keyQueue.add(delivery);
        }
        subscription.schedule(keyQueue.remove(), now);
    }

    /** For outbox rows that several subscriptions share. */
    void admitShared(
            List<StoredRow> rows, RetryPolicy sharedPolicy, Function<String, SubscriptionScheduler> subscriptions) {
        Run run = new Run(queue, now.plus(Pace.ROW_TIME));
        Map<String, Deque<Delivery>> keyQueues = new LinkedHashMap<>();
        boolean blocked = false;
        for (StoredRow stored : rows) {
            HeldRow row = hold(stored, run);
            Distribution distribution = blocked ? null : distribute(row);
            row.change = distribution == null
                    ? Change.HAND_BACK
                    : refusal(row, distribution, sharedPolicy, true).orElse(Change.PUBLISH);
            blocked = row.change.status() != Status.PUBLISHED;
            for (Audience.Share offer :
                    distribution == null || blocked ? List.<Audience.Share>of() : distribution.offers) {
                Deque<Delivery> keyQueue =
                        keyQueues.computeIfAbsent(offer.subscription(), unused -> new ArrayDeque<>(rows.size()));
                int attempts = stored.attempts() > 0 && row.note.blames(offer.ids()) ? stored.attempts() : 0;
                keyQueue.add(
                        new Delivery(row, subscriptions.apply(offer.subscription()), offer.here(), attempts, keyQueue));
            }
        }
        queue.finishIfDecided(run, now);
        keyQueues.forEach((name, keyQueue) -> subscriptions.apply(name).schedule(keyQueue.remove(), now));
    }

    private HeldRow hold(StoredRow stored, Run run) {
        HeldRow row = new HeldRow(stored, DeliveryNote.parse(stored.delivery()), queue.name, run, stored.id(), lease);
        queue.add(row);
        return row;
    }

    private Distribution distribute(HeldRow row) {
        Distribution distribution = Distribution.of(readers, queue.name, row.stored, row.note, ahead, takesWork, now);
        row.copies.addAll(distribution.copies);
        return distribution;
    }

    private Optional<Change> refusal(HeldRow row, Distribution distribution, RetryPolicy policy, boolean shared) {
        Optional<Change> refusal = policy.refusal(row.stored, row.note, distribution, shared, now);
        Instant dueAt = refusal.map(Change::dueAt).orElse(null);
        if (dueAt == null) {
            waitingForNodes.passed(FOR_ANOTHER_NODE, row.stored.outboxId());
        } else {
            String cause = row.note.isFromLaterRelease()
                    ? "a node that has a later release of the outbox"
                    : distribution.missing.isEmpty()
                            ? "earlier events of their key, which a subscription that their listener has left still holds"
                            : "a node that has " + String.join(" and ", distribution.missing);
            waitingForNodes.putBack(
                    FOR_ANOTHER_NODE, row.stored.outboxId(), new Stall(now, "events wait for " + cause), dueAt);
        }
        return refusal;
    }
}
