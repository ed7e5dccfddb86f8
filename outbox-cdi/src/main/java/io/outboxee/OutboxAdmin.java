package io.outboxee;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Looks into the outbox and mends it. It checks no permissions: guard whatever calls it.
 *
 * <p>No method joins the caller's transaction. That is suspended meanwhile, so its own events are not seen yet, and
 * each change here commits by itself and stays if the caller rolls back. Bulk work commits in short batches: if it
 * throws, the earlier batches stay done, and calling again does the rest. Only {@link #erase} changes a row under a live lease.
 *
 * <p>With several subscriptions, a row here is one event under its outbox id, in its worst state: {@code FAILED} in any
 * subscription, else {@code PENDING}, else {@code PUBLISHED}. Replay and discard act on its deliveries in that state and on
 * no others. {@link OutboxFilter#withSubscription} narrows all that to one subscription.
 *
 * <p>A database failure is thrown as an {@link IllegalStateException} around the {@code SQLException}. The provider
 * {@code memory} keeps no rows, so there only {@link #erase} changes anything: the events that wait.
 */
public interface OutboxAdmin {

    /** The most rows that one call of {@link #find} returns. */
    int MAX_PAGE_SIZE = 1000;

    /** Counts the rows of each status, at a cost that grows with the published rows kept. */
    OutboxCounts counts();

    /**
     * The newest rows that match, highest id first. For the next page, pass {@code filter.withIdBelow(lastRow.id())}.
     *
     * @param limit from 1 to {@link #MAX_PAGE_SIZE}
     */
    List<OutboxRow> find(OutboxFilter filter, int limit);

    /** The event in a row, with its payload and headers. An undecodable row gives its raw text and no headers. */
    Optional<EventEnvelope> event(long id);

    /**
     * Makes a {@code FAILED} row {@code PENDING} with no attempts spent, and commits. It is then delivered, ahead of the
     * rows that wait behind it, to the subscribers that lack it.
     *
     * @return false if there is no such {@code FAILED} row
     */
    boolean replay(long id);

    /**
     * Finds the {@code FAILED} rows that match, and then replays those, oldest first and once each.
     *
     * @return how many were replayed
     * @throws IllegalArgumentException if the filter asks for another status
     */
    long replay(OutboxFilter filter);

    /**
     * Deletes a row for good, and commits. The rows that waited behind it go ahead, in order.
     *
     * @return false if there is no such row, or it is leased
     */
    boolean discard(long id);

    /**
     * Finds the rows that match, and then discards those that still have their status and are not leased, newest first.
     * A row that comes to match meanwhile stays, such as one that this call unblocks and that then fails.
     *
     * @return how many were deleted
     * @throws IllegalArgumentException if the filter has no status, which could delete undelivered events by oversight
     */
    long discard(OutboxFilter filter);

    /**
     * Discards these very rows, as {@link #discard(long)} does. It goes newest first, so none of them is delivered because
     * the one that blocked its key has gone. For that, their deliveries that wait behind another of them go too.
     *
     * @return how many were deleted
     */
    long discardAll(Collection<Long> ids);

    /** Deletes the rows that became {@code PUBLISHED} longer ago than this, and counts them. The last of all stays while any subscription has a delivery left. */
    long purgePublished(Duration olderThan);

    /**
     * Deletes the inbox entries made longer ago than this, and counts them. An entry stays while its event is
     * {@code PENDING} or {@code FAILED} on any configured connection, unless that is a row of LaraFly's that no node has met.
     */
    long purgeInbox(Duration olderThan);

    /**
     * Makes the {@link Personal} values of one {@link DataSubject}'s stored events null, on every connection: in rows of any
     * state, leased ones too, and in their copies. It withholds those events' error texts, and empties each unreadable
     * message that is the subject's. The events stay, and are delivered with their nulls. It blocks while it reads
     * through the tables, and commits in short batches. A node that has already claimed an event may still call its
     * listeners with the old values.
     *
     * @param subject as it is stored; a number in digits, a UUID in either case
     * @return how many events it has changed, and so 0 when it is repeated
     * @throws IllegalArgumentException if the subject is blank
     * @throws IncompleteErasure after all else has been erased, if events that cannot be read may keep personal values
     */
    long erase(String subject);

    /** The outbox on one of {@code firefly.eda.database.extra-connections}, by its JNDI name. Ids are per connection. */
    OutboxAdmin on(String connection);
}
