package io.outboxee.internal.store.jdbc.queue;

import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.config.Key;
import io.outboxee.internal.store.RowTable;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.subscriptions.RegistryTable;
import java.sql.SQLException;

/** A table as a queue. */
public final class JdbcRowTable implements RowTable {
    private final Database outbox;
    private final String queue;
    private final ClaimStrategy configured;
    private final RegistryTable registry;

    public JdbcRowTable(Database outbox, String queue, ClaimStrategy configured, RegistryTable registry) {
        this.outbox = outbox;
        this.queue = queue;
        this.configured = configured;
        this.registry = registry;
    }

    /** The claim strategy in use. Throws, naming the server and its version, if that cannot run the configured one. */
    public ClaimStrategy strategy() throws SQLException {
        ClaimStrategy best = outbox.dialect().bestStrategy();
        if (configured == ClaimStrategy.AUTO) {
            return best;
        }
        if (configured == best || configured == ClaimStrategy.OPTIMISTIC_LEASE) {
            return configured;
        }
        throw new SQLException(Key.CLAIM_STRATEGY + " is " + configured.label() + ", which " + outbox.server()
                + " cannot run; use auto or " + best.label());
    }

    @Override
    public <T> T inTransaction(RowWork<T> work) throws SQLException {
        ClaimStrategy strategy = strategy();
        return outbox.inOwnTransaction(session -> work.run(new JdbcRows(session, queue, strategy, registry)));
    }

    @Override
    public boolean skipsLockedRows() throws SQLException {
        return strategy() != ClaimStrategy.OPTIMISTIC_LEASE;
    }

    @Override
    public boolean refusedText(SQLException failure) {
        return outbox.failedAs(Dialect.Failure.BAD_TEXT, failure);
    }
}
