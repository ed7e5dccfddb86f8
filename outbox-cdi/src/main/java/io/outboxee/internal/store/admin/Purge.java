package io.outboxee.internal.store.admin;

import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** Deletes one batch of old published rows or inbox entries. Nodes that meet on a batch each delete what is left. */
public interface Purge {

    /** Looks at the next published rows, and finds those published before the cutoff. */
    Page<Long> publishedBefore(Instant cutoff, IdSpan span, int limit) throws SQLException;

    /** The ids ascend. While any copy exists, the last published row of the table stays, so that its id is not used again. */
    int deletePublished(List<Long> ids) throws SQLException;

    /** The oldest inbox entries made from one instant and before another. */
    List<InboxEntry> inboxEntries(Instant from, Instant cutoff, int limit) throws SQLException;

    /** Those of the event ids that a pending or failed row has stored, or that have a copy. */
    Set<String> unfinished(List<String> eventIds) throws SQLException;

    /** Counts the entries deleted. One that another node has purged, and a delivery has made anew, stays. */
    int deleteFromInbox(List<InboxEntry> entries, Instant cutoff) throws SQLException;
}
