package io.outboxee.internal.store;

import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.RoutedRow;
import io.outboxee.internal.model.RowState;
import java.sql.SQLException;
import java.util.List;

/**
 * Decides what becomes of outbox rows. A store asks after it has picked them, in the same transaction, so a row that
 * was committed after a registration is never decided without it.
 */
public interface Routing {
    Mode mode(Registry registry, Copies copies) throws SQLException;

    /** For rows in id order. A row that cannot be routed is left out, and so are the later rows of its key. */
    List<RoutedRow> route(Registry registry, Copies copies, List<RowState> rows) throws SQLException;

    /** Called once these have committed. */
    void routed(List<RoutedRow> routes);

    enum Mode {
        /** The rows go to the subscribers of the one subscription. */
        DIRECT,
        /** The rows are copied to each subscription that wants them. */
        ROUTED,
        /** This node must not take rows now. */
        CLOSED
    }
}
