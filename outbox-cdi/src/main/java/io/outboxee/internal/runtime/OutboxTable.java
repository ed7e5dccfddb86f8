package io.outboxee.internal.runtime;

import io.outboxee.internal.engine.Engine;
import io.outboxee.internal.sql.NewRow;
import io.outboxee.internal.sql.Store;
import java.sql.SQLException;
import java.util.List;

/**
 * One data source's table and the engine that consumes it.
 *
 * @param otherNodes tells them of new rows, if the provider can; never blocks
 */
public record OutboxTable(Store store, Engine engine, Runnable otherNodes) implements Storage {

    /** Says, on this node and on others, that there are rows to claim. Never blocks. */
    public void wake() {
        engine.wake();
        otherNodes.run();
    }

    @Override
    public void insert(List<NewRow> rows) throws SQLException {
        store.insert(rows);
    }

    @Override
    public void committed(List<NewRow> rows) {
        wake();
    }

    @Override
    public boolean firstTime(String subscriber, String eventId) throws SQLException {
        return store.firstTime(subscriber, eventId);
    }
}
