package io.outboxee.internal.write;

import io.outboxee.internal.store.Work;
import java.sql.SQLException;

/**
 * Runs SQL inside a session bean's call. On Payara nothing else enlists a connection that is taken while a transaction
 * completes: it would auto-commit, and its rows would survive a rollback.
 */
public interface TransactionLender {

    /** An {@link SQLException} leaves the transaction unmarked, so that the caller can fail it with the cause. */
    <T> T inCallersTransaction(Work<T> work) throws SQLException;

    /** Commits before it returns, or rolls back and throws. */
    <T> T inNewTransaction(Work<T> work) throws SQLException;
}
