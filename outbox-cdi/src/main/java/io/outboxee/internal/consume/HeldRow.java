package io.outboxee.internal.consume;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.store.Settlement;
import io.outboxee.internal.subscription.registry.Registry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A row that this node has leased, and what has become of it so far. */
final class HeldRow {
    /** The id of a copy whose insert has not been written yet. */
    static final long NOT_INSERTED = 0;

    final StoredRow stored;
    final DeliveryNote note;
    final Run run;

    /** One for each subscription that is called. */
    final List<Delivery> deliveries = new ArrayList<>(1);

    /** The copies to make regardless of how the calls end. */
    final List<Copy> copies = new ArrayList<>(0);

    /** The copies that take this row's place in a call that is still running. */
    final List<HeldRow> handedOver = new ArrayList<>(0);

    /** The queue from which its payload is read. For a copy made during a call, that is still the outbox. */
    final String source;

    long id;
    Lease lease;

    /** The change to write to the row. If only one subscription reads the queue, its outcome is written instead. */
    Change change = Change.PUBLISH;

    /** Parsed once for all subscriptions, unless the payload is large. */
    volatile @Nullable EventEnvelope envelope;

    private final List<Outcome> outcomes = new ArrayList<>(1);
    private @Nullable Map<String, String> batchHeaders;

    HeldRow(StoredRow stored, DeliveryNote note, String source, Run run, long id, Lease lease) {
        this.stored = stored;
        this.note = note;
        this.source = source;
        this.run = run;
        this.id = id;
        this.lease = lease;
        run.rows.add(this);
    }

    /** The headers that may keep it out of another event's batch, parsed once for all subscriptions. */
    Map<String, String> batchHeaders() {
        if (batchHeaders == null) {
            batchHeaders = SharedHeaders.of(stored);
        }
        return batchHeaders;
    }

    RowRef ref() {
        return run.queue.name.equals(Registry.OUTBOX) ? RowRef.inOutbox(id) : new RowRef(run.queue.name, id);
    }

    void add(Outcome outcome) {
        outcomes.add(outcome);
    }

    boolean hasOutcome() {
        return !outcomes.isEmpty();
    }

    /** Whether every listener that it was owed to has it now. */
    boolean isDelivered() {
        return change.status() == Status.PUBLISHED
                && copies.isEmpty()
                && outcomes.stream().allMatch(Outcome::isPublished);
    }

    /** Builds the settlement to write. The function may refund an attempt that was not the listener's fault. */
    Ending ending(UnaryOperator<Outcome> refund) {
        List<Outcome> judged = new ArrayList<>(outcomes);
        judged.replaceAll(refund);
        Change own = change;
        List<Copy> made = copies;
        if (run.isShared()) {
            made = new ArrayList<>(copies);
            for (Outcome outcome : judged) {
                if (!outcome.isPublished()) {
                    made.add(outcome.asCopy(id));
                }
            }
        } else if (!judged.isEmpty()) {
            own = judged.get(0).change();
        }
        if (run.broken && !made.isEmpty() && own.status() == Status.PUBLISHED) {
            own = Change.HAND_BACK;
        }
        // Copies are made only when the row is published. Otherwise the next claim decides them again.
        return new Ending(
                this,
                judged,
                new Settlement(
                        id, stored.key(), lease.token(), own, own.status() == Status.PUBLISHED ? made : List.of()));
    }

    /** A row's outcomes, and the settlement that stores them. */
    record Ending(HeldRow row, List<Outcome> outcomes, Settlement settlement) {}
}
