package io.outboxee.internal.admin;

import java.sql.SQLException;

/** Runs work outside the caller's transaction. */
public interface Suspension {

    /** For callers that have no transaction. */
    Suspension NONE = Work::run;

    <T> T around(Work<T> work) throws SQLException;

    /** Work on a database. */
    interface Work<T> {
        T run() throws SQLException;
    }
}
