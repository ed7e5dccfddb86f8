package io.outboxee.internal.consume;

import io.outboxee.internal.consume.order.CopiesAhead;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.subscription.registry.RegisteredListener;
import io.outboxee.internal.subscription.registry.Registry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Decides, for one claimed row, which listeners are called under its lease and which get a copy instead.
 *
 * <p>One rule keeps the order: a listener is not called while a copy of an earlier event of the key may still be owed to
 * it. Its part of the row is then copied to where it queues behind that one.
 *
 * <ul>
 *   <li>A subscription that has a copy of the key, or cannot take the event now, gets a copy in its queue.
 *   <li>A listener that is not on this node, has moved, or has earlier copies elsewhere gets one in its own queue. So it
 *       holds up no other listener.
 *   <li>A copy in a listener's own queue waits there, unless that listener is removed and others stand in.
 * </ul>
 */
final class Distribution {
    private static final Comparator<RegisteredListener> OLDER_FIRST =
            Comparator.comparingLong(RegisteredListener::generation).thenComparing(RegisteredListener::id);
    /** The subscriptions that are called, each with the listeners that this node has. */
    final List<Audience.Share> offers = new ArrayList<>(1);

    /** To be made if the row is finished under this lease. */
    final List<Copy> copies = new ArrayList<>(0);

    /**
     * The listeners that the row needs and this node lacks, worded for a message. If there are any, nobody is called.
     */
    final List<String> missing = new ArrayList<>(0);

    /** Whether the row must wait for the copy of an earlier event of its key. */
    boolean mustWait;

    private final Audience audience;
    private final String queue;
    private final StoredRow row;
    private final DeliveryNote note;
    private final CopiesAhead ahead;
    private final Instant now;

    private Distribution(
            Audience audience, String queue, StoredRow row, DeliveryNote note, CopiesAhead ahead, Instant now) {
        this.audience = audience;
        this.queue = queue;
        this.row = row;
        this.note = note;
        this.ahead = ahead;
        this.now = now;
    }

    /**
     * Distributes one row. Call it for a key's rows in order: it adds each row's copies to {@code ahead}, so that the
     * key's later rows queue behind them.
     *
     * @param takesWork tells the subscriptions that can be called for an outbox row now
     */
    static Distribution of(
            Audience audience,
            String queue,
            StoredRow row,
            DeliveryNote note,
            CopiesAhead ahead,
            Predicate<String> takesWork,
            Instant now) {
        Distribution result = new Distribution(audience, queue, row, note, ahead, now);
        if (queue.equals(Registry.OUTBOX)) {
            result.distributeOutboxRow(takesWork);
        } else {
            result.distributeCopy();
        }
        result.copies.forEach(copy ->
                ahead.add(copy.queue(), row.key(), row.outboxId(), copy.note().done()));
        return result;
    }

    private void distributeOutboxRow(Predicate<String> takesWork) {
        if (note.listened() && !audience.hasListenerFor(row.eventType())) {
            missing.add("a listener for " + LogText.quote(row.eventType()));
            return;
        }
        // A row from a dead node may have caused the crash, and must be tried alone. That is only possible when one
        // subscription reads the queue, so a shared row is copied instead.
        boolean callable = note.resumeAt() == null
                && (!row.takenOver() || audience.subscriptionOf(queue).isPresent());
        for (Audience.Share owed : audience.sharesOfOutboxRow(row, note)) {
            Audience.Share share = withoutRemoved(owed);
            if (share.listeners().isEmpty()) {
                continue;
            }
            if (callable && takesWork.test(share.subscription()) && !hasEarlierCopyIn(share.subscription())) {
                offer(share);
            } else {
                copies.add(copy(share.subscription(), share.ids(), note.done()));
            }
        }
    }

    private void distributeCopy() {
        Optional<RegisteredListener> owner = audience.registry().listenerOf(queue);
        for (Audience.Share owed : audience.sharesOfCopy(queue, row, note)) {
            Audience.Share share = withoutRemoved(owed);
            if (owner.isEmpty() && share.subscription().equals(queue)) {
                offer(share);
            } else if (owner.isPresent() && !owner.get().isRemoved()) {
                offerOrWait(share);
            } else {
                // These have moved, or stand in for a removed listener, in whose queue no failure holds back a key.
                share.listeners().forEach(listener -> copyToOwnQueue(listener, share, List.of()));
            }
        }
    }

    /** Offers the row to those of a subscription's listeners that can have it now, and copies it for the others. */
    private void offer(Audience.Share share) {
        if (share.here().size() == share.listeners().size() && ahead.isEmpty()) {
            addOffer(share);
            return;
        }
        List<RegisteredListener> called = share.listeners().stream()
                .filter(listener -> share.isHere(listener) && !hasEarlierCopy(listener))
                .toList();
        share.listeners().stream()
                .filter(listener -> !called.contains(listener))
                .forEach(listener -> copyToOwnQueue(listener, share, called));
        addOffer(audience.share(share.subscription(), called, row.eventType()));
    }

    private void offerOrWait(Audience.Share share) {
        for (RegisteredListener listener : share.listeners()) {
            if (!share.isHere(listener)) {
                missing.add(describe(listener));
            }
            mustWait |= hasEarlierCopy(listener);
        }
        addOffer(share);
    }

    private void addOffer(Audience.Share share) {
        if (!share.here().isEmpty()) {
            offers.add(share);
        }
    }

    /** Whether an earlier event of the key waits in the listener's own queue, or in a subscription that it is or was in. */
    private boolean hasEarlierCopy(RegisteredListener listener) {
        // After a rename, the backlog of the old name will come to the new one, which must not get ahead of it.
        boolean mayInherit = audience.predecessorQueuesOf(listener)
                .anyMatch(other -> hasEarlierCopyIn(other) && !ahead.isDoneFor(other, row.key(), listener.id()));
        return mayInherit
                || hasEarlierCopyIn(listener.ownQueue())
                || audience.placesOf(listener).stream()
                        .anyMatch(place -> !place.subscription().equals(queue)
                                && isEarlier(
                                        place.subscription().equals(listener.subscription())
                                                ? ahead.first(place.subscription(), row.key())
                                                : ahead.firstFor(listener.id(), place.subscription(), row.key()),
                                        place.registration().lastOutboxId()));
    }

    private boolean hasEarlierCopyIn(String other) {
        return isEarlier(ahead.first(other, row.key()), Long.MAX_VALUE);
    }

    // An outbox row waits behind any copy of its key, whatever the ids say. The row may have committed late, or the
    // database may have reused an id.
    private boolean isEarlier(long first, long lastOwed) {
        return first != Long.MAX_VALUE
                && first <= lastOwed
                && (queue.equals(Registry.OUTBOX) || first < row.outboxId());
    }

    /**
     * Replaces this application's listeners that no longer take the event's type with their successors. If one has no
     * successor, it gets a failed copy, so that the event is not silently dropped.
     */
    private Audience.Share withoutRemoved(Audience.Share share) {
        if (share.here().size() == share.listeners().size()) {
            return share;
        }
        Set<RegisteredListener> listeners = new LinkedHashSet<>();
        for (RegisteredListener listener : share.listeners()) {
            if (!audience.isOwn(listener) || share.isHere(listener) || listener.stillHears(row.eventType())) {
                listeners.add(listener);
                continue;
            }
            List<RegisteredListener> standIns = audience.standInsFor(listener, row.eventType());
            standIns.stream().filter(each -> !note.done().contains(each.id())).forEach(listeners::add);
            if (standIns.isEmpty()) {
                String reason = "this event is owed to " + describe(listener) + ", which the application no longer has."
                        + " Deploy it again and replay the event, or discard the event";
                copies.add(new Copy(
                        row.id(),
                        listener.ownQueue(),
                        Change.fail(reason).withNote(DeliveryNote.forListeners(List.of(listener.id()))),
                        null));
            }
        }
        return audience.share(share.subscription(), List.copyOf(listeners), row.eventType());
    }

    /**
     * Copies the row to one listener's own queue. The note lists other listeners as done, so that they do not get the event
     * twice if they later stand in for this one. Of two that both get a copy, only the older one's lists the other. If each
     * relied on the other, and they were removed in turn, both copies would be dropped unheard.
     */
    private void copyToOwnQueue(RegisteredListener listener, Audience.Share share, List<RegisteredListener> called) {
        Stream<String> haveItAnyway = share.listeners().stream()
                .filter(other -> called.contains(other) || OLDER_FIRST.compare(listener, other) < 0)
                .map(RegisteredListener::id);
        List<String> others = Stream.concat(note.done().stream(), haveItAnyway).toList();
        copies.add(copy(listener.ownQueue(), List.of(listener.id()), others));
    }

    /** Builds a copy. It inherits the row's attempts, failure and retry time if its listeners caused those. */
    private Copy copy(String target, List<String> ids, List<String> done) {
        DeliveryNote own = DeliveryNote.of(
                        done, note.owed().stream().filter(ids::contains).toList())
                .withMadeFor(ids)
                .withAmbiguous(note.ambiguous());
        Change state = Change.HAND_BACK.withNote(own);
        if (note.blames(ids)) {
            Instant resumeAt = note.resumeAt();
            boolean failed = DeliveryNote.AFTER_A_REPLAY.equals(resumeAt);
            state = new Change(
                    failed ? Status.FAILED : Status.PENDING,
                    row.attempts(),
                    null,
                    own.withThrownAt(note.thrownAt()),
                    failed ? null : resumeAt);
        }
        return row.takenOver() && note.resumeAt() == null
                ? new Copy(
                        row.id(),
                        target,
                        new Change(Status.PENDING, state.attempts(), null, state.note(), now.minusMillis(1)),
                        Copy.OF_A_DEAD_NODE)
                : new Copy(row.id(), target, state, null);
    }

    private String describe(RegisteredListener listener) {
        return (listener.isRelay() ? "a relay" : "the listener " + LogText.quote(listener.id())) + " for "
                + LogText.quote(row.eventType());
    }
}
