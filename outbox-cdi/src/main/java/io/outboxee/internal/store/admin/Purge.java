package io.outboxee.internal.store.admin;

import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** Deletes one batch of old published rows or inbox entries. Several nodes may safely delete the same batch. */
public interface Purge {

    /** Looks at the next published rows, and finds those published before the cutoff. */
    Page<Long> publishedBefore(Instant cutoff, IdSpan span, int limit) throws SQLException;

    /**
     * Deletes published rows, whose ids must ascend. While any copy exists, the table's last published row stays, so
     * that the database does not reuse an id that a copy refers to. During a backfill or a rebuild, all stay.
     */
    int deletePublished(List<Long> ids) throws SQLException;

    /** The oldest inbox entries made from one instant and before another. */
    List<InboxEntry> inboxEntries(Instant from, Instant cutoff, int limit) throws SQLException;

    /**
     * Deletes inbox entries, and counts them. An entry stays if it has been purged and written again since it was read.
     */
    int deleteFromInbox(List<InboxEntry> entries, Instant cutoff) throws SQLException;
}
