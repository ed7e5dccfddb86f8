package io.outboxee.internal.platform.jpa;

import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.store.StoreWriter;
import io.outboxee.internal.store.Work;
import io.outboxee.internal.store.jdbc.connection.Loan;
import io.outboxee.internal.write.inbox.Sighting;
import io.outboxee.internal.write.inbox.Verdict;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Writes on the connection that JPA holds in the transaction, if it holds one. Payara's pool would lend a second one,
 * and transactions that had taken the whole pool would wait for each other.
 */
public final class SharingWriter implements StoreWriter {

    private final StoreWriter storage;
    private final String dataSource;
    private final PersistenceContexts contexts;

    public SharingWriter(StoreWriter storage, String dataSource, PersistenceContexts contexts) {
        this.storage = storage;
        this.dataSource = dataSource;
        this.contexts = contexts;
    }

    @Override
    public void insert(List<NewRow> rows) throws SQLException {
        sharing(() -> {
            storage.insert(rows);
            return rows;
        });
    }

    @Override
    public void committed(List<NewRow> rows) {
        storage.committed(rows);
    }

    @Override
    public boolean cancel(String eventId, Instant now) throws SQLException {
        return sharing(() -> storage.cancel(eventId, now));
    }

    @Override
    public boolean hasDelayed(String eventId, Instant now) throws SQLException {
        return storage.hasDelayed(eventId, now);
    }

    @Override
    public List<Verdict> enterInInbox(String subscriber, List<Sighting> events) throws SQLException {
        return sharing(() -> storage.enterInInbox(subscriber, events));
    }

    private <T> T sharing(Work<T> work) throws SQLException {
        Optional<Object> open = contexts.openConnection(dataSource);
        return open.isPresent() ? Loan.sharing(open.get(), work) : work.run();
    }
}
