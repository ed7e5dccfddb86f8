package io.outboxee.internal.store;

import java.sql.SQLException;

/** The rows of one queue: the outbox, or the copies that wait under one name. */
public interface RowTable {

    /**
     * Runs the work in a transaction of its own, and again if that loses a deadlock. Some stores commit each operation
     * by itself, so the work must be safe to stop after any of them.
     */
    <T> T inTransaction(RowWork<T> work) throws SQLException;

    /** Whether a claim locks the rows that it picks, and passes over those that another has locked. */
    default boolean skipsLockedRows() throws SQLException {
        return false;
    }

    /** Whether this failure means that a column cannot hold some text. */
    boolean refusedText(SQLException failure);

    /** What is done in one transaction. */
    interface RowWork<T> {
        T run(RowOperations rows) throws SQLException;
    }
}
