package io.outboxee;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Lists, pauses, backfills, rebuilds and removes the subscriptions of one outbox, for all nodes. It checks no permissions: guard
 * whatever calls it.
 *
 * <p>No method joins the caller's transaction: each change commits by itself. A name that is not valid or not known is
 * refused with an {@link IllegalArgumentException}, and a database failure is thrown as an {@link IllegalStateException}
 * around the {@code SQLException}.
 */
public interface Subscriptions {

    /** All of them, by name, at a cost that grows with their backlogs. */
    List<SubscriptionInfo> list();

    /**
     * Stops its deliveries on every node within a poll interval, until {@link #resume}. Calls under way finish, and new
     * events are kept for it. Under the provider {@code memory}, a pause ends with the process.
     */
    void pause(String name);

    /**
     * Ends a pause, if there is one. Between two calls of an {@link OnRebuild} method that keeps throwing, it also gives up
     * the rebuild, unless some clearing may have committed. Any other rebuild goes on.
     */
    void resume(String name);

    /**
     * Gives it the {@code PUBLISHED} events that were stored at this instant or later and are still kept, in order with those
     * that wait, but none that an operator has discarded from it. This is for listeners that have never had them: an
     * idempotent one skips what its inbox holds. It gets no deliveries until the events are all copied, and only then does
     * this return. Once it has begun, the nodes finish it even if this throws. One that is under way is finished first.
     *
     * @return how many events this call has queued that some listener will be called for
     */
    long backfill(String name, Instant since);

    /**
     * Builds a read model anew, from the whole history on all connections. It holds the subscription on all nodes, waits for
     * the calls in progress, calls its {@link OnRebuild} methods, and empties its listeners' inboxes. Then it gives them every
     * event again, in order with those that wait, but none that an operator has discarded from it. A pause stays in force.
     *
     * <p>It blocks until the events are queued. {@link SubscriptionInfo#progress} shows how far that is, and
     * {@link SubscriptionInfo#pending} how many are then left to deliver. Once it has begun, the nodes finish it even if
     * this throws or its node dies. Call it outside any transaction that has used the model.
     *
     * @return how many events were queued
     * @throws IllegalStateException before anything is cleared, if this node has no {@link OnRebuild} method for it, if
     *     retention has removed part of the history, or if that has a type which it once heard and can no longer read
     */
    long rebuild(String name);

    /** The same with only those events that were stored at this instant or later and are still kept, or that wait for it. */
    long rebuild(String name, Instant since);

    /**
     * Deletes a subscription for good, with its pending and failed deliveries. Take its listeners off every node first.
     * If a node had it a moment ago, this waits for up to 11 seconds to see whether that node still runs.
     *
     * @return how many deliveries were deleted
     * @throws IllegalStateException if a running node has the subscription, or another registers it again meanwhile
     */
    long remove(String name);

    /**
     * Blocks until every listener of the subscription has finished the event, on whichever node. It holds no connection
     * meanwhile. Call it after the event's transaction has committed, and read the listeners' work in a new one.
     *
     * @param timeout zero to look once
     * @return false at the time-out. That is also the answer for an event that is unknown, purged or discarded.
     * @throws IllegalStateException at once, if the event is {@code FAILED} in this subscription or waits behind one that
     *     is, if the caller's open transaction fired it, if the thread is interrupted, or if the application stops
     */
    boolean awaitEvent(String name, String eventId, Duration timeout);

    /**
     * As {@link #awaitEvent}, for all events of this key that were committed and due before the call. Discarded ones do not
     * count, and a key that has no events is finished.
     */
    boolean awaitKey(String name, String key, Duration timeout);

    /** Those on one of {@code firefly.eda.database.extra-connections}, by its JNDI name. */
    Subscriptions on(String connection);
}
