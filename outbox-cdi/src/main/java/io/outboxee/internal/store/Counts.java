package io.outboxee.internal.store;

import io.outboxee.internal.model.Backlog;
import java.sql.SQLException;

/** Counts rows. It locks nothing. */
public interface Counts {

    /** Looks at every unfinished row, and so may take minutes. */
    Backlog backlog() throws SQLException;

    /** Stops counting each status at the limit, and so costs the same on any table. It gives up within seconds. */
    Backlog backlogUpTo(int limit) throws SQLException;

    /** May take minutes too. */
    long published() throws SQLException;

    /** The highest id, or 0. */
    long lastId() throws SQLException;
}
