package io.outboxee.internal.runtime;

import io.outboxee.internal.sql.NewRow;
import java.sql.SQLException;
import java.util.List;

/** Where a provider keeps the events and the inbox of one connection. */
public interface Storage {

    /** Called inside the transaction. */
    void insert(List<NewRow> rows) throws SQLException;

    /** Called once the transaction that inserted these has committed. Never blocks. */
    void committed(List<NewRow> rows);

    /** Called inside the transaction. */
    boolean firstTime(String subscriber, String eventId) throws SQLException;
}
