package io.outboxee.internal.ejb;

import io.outboxee.internal.log.LogText;
import io.outboxee.internal.store.SchemaMismatch;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.internal.store.jdbc.Probe;
import io.outboxee.internal.write.Transactions;
import jakarta.transaction.HeuristicMixedException;
import jakarta.transaction.HeuristicRollbackException;
import jakarta.transaction.NotSupportedException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.SystemException;
import java.sql.SQLException;

/**
 * Shows that what is written to a data source commits and rolls back with the JTA transaction. A pool can be set to join
 * none, and then a rolled-back event would be delivered. No portable setting tells that, so it is tried out.
 */
record DataSourceProof(JdbcStore store, Transactions transactions) {

    /** Call it outside any transaction. Throws {@link SchemaMismatch} if the data source is unfit. */
    void run() throws SQLException {
        if (store.probe().canMisreportCommit()) {
            throw new SchemaMismatch("The data source " + LogText.quote(store.name()) + " is SQLite, its pool lends"
                    + " more than one connection, and its driver takes the write lock again after each commit. It can then"
                    + " report a rollback for a transaction that has committed. On Payara, set the pool's property"
                    + " transactionMode to DEFERRED. On WildFly set max-pool-size to 1, and on Liberty maxPoolSize");
        }
        if (survives(false)) {
            throw joinsNoTransaction("a row stayed although its transaction rolled back");
        }
        if (!survives(true)) {
            throw joinsNoTransaction("a row was gone although its transaction committed");
        }
    }

    private boolean survives(boolean commit) throws SQLException {
        Probe probe = store.probe();
        try {
            transactions.user().begin();
            try {
                transactions.lender().inCallersTransaction(probe::insert);
                if (commit) {
                    transactions.user().commit();
                }
            } finally {
                transactions.rollBackLeftover();
            }
        } catch (NotSupportedException
                | SystemException
                | RollbackException
                | HeuristicMixedException
                | HeuristicRollbackException failure) {
            throw new SQLException("A trial transaction failed", failure);
        }
        return probe.remove();
    }

    private SchemaMismatch joinsNoTransaction(String evidence) {
        return new SchemaMismatch("The data source " + LogText.quote(store.name()) + " does not join JTA transactions: "
                + evidence
                + ". Events would not commit with your business data. Set non-transactional-connections=false"
                + " on Payara, jta=true on WildFly, or transactional=true on Liberty");
    }
}
