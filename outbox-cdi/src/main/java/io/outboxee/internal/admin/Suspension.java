package io.outboxee.internal.admin;

import java.sql.SQLException;

/** Runs work outside the caller's transaction. */
public interface Suspension {

    <T> T around(Work<T> work) throws SQLException;

    /** Work on a database. */
    interface Work<T> {
        T run() throws SQLException;
    }
}
