package io.outboxee.internal.platform;

import io.outboxee.internal.consume.Engine;
import io.outboxee.internal.consume.EngineObserver;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.store.StoreWriter;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.internal.write.inbox.Sighting;
import io.outboxee.internal.write.inbox.Verdict;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/**
 * One data source's table and the engine that consumes it.
 *
 * @param otherNodes tells them of new rows, if the provider can; never blocks
 */
public record OutboxTable(JdbcStore store, Engine engine, EngineObserver observer, Runnable otherNodes)
        implements StoreWriter {

    /** Says, on this node and on others, that there are rows to claim. Never blocks. */
    public void wake() {
        engine.wake();
        otherNodes.run();
    }

    /** The same after an operator's change, which may be to any subscription. */
    public void wakeAll() {
        engine.wakeAll();
        otherNodes.run();
    }

    /** Throws unless an event that is written now would be safe. */
    public void checkWritable() throws SQLException {
        engine.gate().pass();
        engine.inspector().checkWritable();
    }

    @Override
    public void insert(List<NewRow> rows) throws SQLException {
        checkWritable();
        store.insert(rows);
    }

    @Override
    public void committed(List<NewRow> rows) {
        wake();
        observer.committed(rows);
    }

    @Override
    public List<Verdict> enterInInbox(String subscriber, List<Sighting> events) throws SQLException {
        engine.gate().pass();
        return store.enterInInbox(subscriber, events);
    }

    @Override
    public boolean stillHasInInbox(String subscriber, Sighting event) throws SQLException {
        return store.stillHasInInbox(subscriber, event);
    }

    @Override
    public boolean cancel(String eventId, Instant now) throws SQLException {
        engine.gate().pass();
        return store.cancel(eventId, now);
    }

    @Override
    public boolean hasDelayed(String eventId, Instant now) throws SQLException {
        return store.hasDelayed(eventId, now);
    }
}
