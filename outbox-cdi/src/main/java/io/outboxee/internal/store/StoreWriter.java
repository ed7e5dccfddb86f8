package io.outboxee.internal.store;

import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.write.inbox.Sighting;
import io.outboxee.internal.write.inbox.Verdict;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** What a store does as part of an application's transaction. */
public interface StoreWriter {

    /** Called inside the transaction. */
    void insert(List<NewRow> rows) throws SQLException;

    /** Called once the transaction that inserted these has committed. Never blocks. */
    default void committed(List<NewRow> rows) {}

    /** Called inside the transaction. Deletes the delayed rows with this id that are not yet due, if there are any. */
    boolean cancel(String eventId, Instant now) throws SQLException;

    /** Whether {@link #cancel} would find a committed row. It stays out of the transaction, and gives up soon. */
    boolean hasDelayed(String eventId, Instant now) throws SQLException;

    /** Enters the events in the inbox, inside the transaction, and returns a verdict for each. */
    List<Verdict> enterInInbox(String subscriber, List<Sighting> events) throws SQLException;

    /** For an event that this transaction has entered. If the database has rolled that back, this is false or throws. */
    boolean stillHasInInbox(String subscriber, Sighting event) throws SQLException;

    /** Enters an event of which only the id is known. */
    default boolean firstTime(String subscriber, String eventId) throws SQLException {
        return enterInInbox(subscriber, List.of(Sighting.ofId(eventId))).get(0) == Verdict.NEW;
    }
}
