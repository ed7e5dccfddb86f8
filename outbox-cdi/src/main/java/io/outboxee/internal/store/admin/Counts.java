package io.outboxee.internal.store.admin;

import java.sql.SQLException;
import java.util.List;

/** Counts events. It locks nothing, but looks at every row concerned, and so may take minutes. */
public interface Counts {

    long published() throws SQLException;

    /** The highest id in the outbox, or 0. This one is quick. */
    long lastId() throws SQLException;

    /** The events that have copies. */
    List<CopiedEvents> copiedEvents() throws SQLException;
}
