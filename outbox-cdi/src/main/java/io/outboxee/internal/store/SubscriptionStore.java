package io.outboxee.internal.store;

import io.outboxee.internal.model.Backlogs;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.Survey;
import java.sql.SQLException;
import java.time.Instant;
import java.util.OptionalInt;

/** The subscriptions of one outbox, and their copies of its rows. Each call commits by itself. */
public interface SubscriptionStore {
    /** The most rows that one step of a backfill or a removal takes. */
    int STEP = 500;

    /** As the limit of a count: none. */
    int ALL = Integer.MAX_VALUE;

    /** The outbox as a queue. While it is routed, a claim returns only the rows that could not be. */
    WorkQueue outbox(Routing routing);

    /** One subscription's copies. A claim finds none while it is paused or being backfilled. */
    WorkQueue queue(String subscription);

    Survey survey() throws SQLException;

    Copies copies();

    /** Counts up to so many rows of each status, in the outbox and in each subscription. */
    Backlogs backlogs(int limit, Instant now) throws SQLException;

    /**
     * Stores the owners, registrations and times that differ between the two, and drops the subscriptions that are gone.
     * It stores nothing, and returns false, if somebody has changed one of those meanwhile.
     */
    boolean save(Registry before, Registry after) throws SQLException;

    /** False if there is no such subscription. */
    boolean setPaused(String subscription, boolean paused) throws SQLException;

    /**
     * Routes some of the rows that no claim takes, and that would hold up their keys for every subscription: those that
     * failed or were parked for the broker. Counts them.
     *
     * @param retrying whether to take those that wait for a retry too, which means reading past all delayed rows
     */
    int routeStuckRows(Routing routing, boolean retrying, Instant now) throws SQLException;

    /** Holds the subscription's claims from now until the backfill is done. False if one is under way already. */
    boolean beginBackfill(String subscription, Instant since, Instant now) throws SQLException;

    /** Takes the next step of a backfill, whoever began it, and counts the copies made. Empty if none is under way. */
    OptionalInt continueBackfill(String subscription, Instant now) throws SQLException;

    /** Deletes some of a subscription's copies, and counts them. */
    int deleteCopies(String subscription) throws SQLException;
}
