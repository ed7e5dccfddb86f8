package io.outboxee.internal.sql;

import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;

/** The rows that are parked until the relay's broker is back. */
public final class BrokerWait {

    private final Database database;

    BrokerWait(Database database) {
        this.database = database;
    }

    /** Releases the first of them after an id, and returns their ids. */
    public List<Long> release(long afterId, int limit) throws SQLException {
        return release(afterId, limit, UnaryOperator.identity());
    }

    /** Releases those that are chosen from among them. */
    public List<Long> release(long afterId, int limit, UnaryOperator<List<Long>> choice) throws SQLException {
        return database.inOwnTransaction(session -> {
            Dialect dialect = session.dialect();
            Sql parked = Sql.of(
                    "FROM " + dialect.through("claim") + " WHERE " + dialect.isPending()
                            + " AND claimed_until = ? AND id > ? ORDER BY " + dialect.readyOrder(),
                    dialect.time(Parking.FOR_BROKER),
                    afterId);
            List<Long> ids = choice.apply(session.query(dialect.first(limit, "id", parked), row -> row.getLong(1)));
            Keys.release(session, ids, Parking.FOR_BROKER);
            return ids;
        });
    }
}
