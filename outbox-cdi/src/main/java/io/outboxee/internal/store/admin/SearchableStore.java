package io.outboxee.internal.store.admin;

import io.outboxee.OutboxCounts;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.store.StoreDescription;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** A store that keeps its rows for operators. Each call commits by itself, apart from any transaction of the caller's. */
public interface SearchableStore extends Store {

    StoreDescription describe() throws SQLException;

    /** Counts the events by the worst status among their rows. It locks nothing, but reads every row, and so may take minutes. */
    OutboxCounts counts() throws SQLException;

    /** When the database last answered anything of this store's, a write in a caller's transaction included. */
    Instant lastAnswer();

    /** Whether a failure shows that the database or a table is gone. A time-out or an exhausted pool does not. */
    boolean meansDown(SQLException failure);

    Search search();

    /**
     * Replays those of a queue's or the outbox's rows that have failed, and returns their ids. Each keeps its note, so the
     * listeners that have handled it are not called again. It becomes due rather than fresh, so that a large replay shares
     * each claim with new events instead of holding them up.
     */
    List<Long> replay(String queue, List<Long> ids) throws SQLException;

    /** Deletes those of a queue's or the outbox's rows that still have this status and are not leased, and returns them. */
    List<RowState> discard(String queue, List<Long> ids, Status status) throws SQLException;

    /**
     * Deletes the rows that were published before the cutoff, in short batches, and counts them. Several nodes may do so at
     * once. While any copy exists, the table's last published row stays. During a backfill or a rebuild, all stay.
     *
     * @param pause is run between two batches
     */
    long purgePublished(Instant cutoff, Runnable pause) throws SQLException;

    /**
     * The same for the inbox entries that were made before the cutoff, but for those whose events are unfinished.
     *
     * @param outboxes all of the application's, as a listener's inbox need not be where its events are
     */
    long purgeInbox(Instant cutoff, List<? extends SearchableStore> outboxes, Runnable pause) throws SQLException;
}
