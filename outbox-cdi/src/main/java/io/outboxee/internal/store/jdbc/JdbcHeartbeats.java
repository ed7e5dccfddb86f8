package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.store.Heartbeats;
import io.outboxee.internal.store.Store;
import io.outboxee.internal.store.jdbc.connection.Connector;
import io.outboxee.internal.store.jdbc.connection.Reservation;
import io.outboxee.internal.store.jdbc.connection.SqlFunction;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Feature;
import io.outboxee.internal.store.jdbc.queue.CopyTable;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** {@link Heartbeats} in SQL. */
final class JdbcHeartbeats implements Heartbeats {

    /** The application may need two at once, as for a new transaction inside another. */
    private static final int SPARE_CONNECTIONS = 2;

    private static final Duration WAIT_FOR_SPARES = Duration.ofSeconds(2);

    private final Database outbox;
    private final Database table;
    private final Duration limit;
    private Reservation reservation;
    private boolean closed;

    private JdbcHeartbeats(Database outbox, Duration limit) {
        this.outbox = outbox;
        this.limit = limit;
        table = outbox.on(outbox.table().heartbeats());
        reservation = outbox.connector().reserve(limit);
    }

    /** See {@link Store#reserveHeartbeats}. */
    static Optional<Heartbeats> reserve(Database outbox, Duration limit) throws SQLException {
        // With one writer, any long transaction of the application would hold up the heartbeat, on whatever connection.
        if (outbox.dialect().has(Feature.ONE_WRITER)) {
            return Optional.empty();
        }
        JdbcHeartbeats heartbeats = new JdbcHeartbeats(outbox, limit);
        try {
            heartbeats.onReservedConnection(JdbcHeartbeats::read);
            borrowAtOnce(outbox.connector(), SPARE_CONNECTIONS);
            return Optional.of(heartbeats);
        } catch (SQLException | RuntimeException failure) {
            heartbeats.close();
            throw failure;
        }
    }

    // A pool does not tell its size, so this tests it by holding several connections at once.
    private static boolean borrowAtOnce(Connector pool, int connections) throws SQLException {
        return connections == 0
                || pool.run(WAIT_FOR_SPARES, WAIT_FOR_SPARES, loan -> {
                    loan.confirm();
                    return borrowAtOnce(pool, connections - 1);
                });
    }

    @Override
    public List<Beat> report(Beat own) throws SQLException {
        return onReservedConnection(session -> {
            Sql update = Sql.of("UPDATE " + session.table() + " SET beat = ? WHERE node = ?", own.number(), own.node());
            if (session.update(update) == 0) {
                session.update(Sql.of(
                        "INSERT INTO " + session.table() + " (node, beat, timeout_seconds) VALUES (?, ?, ?)",
                        own.node(),
                        own.number(),
                        own.timeout().toSeconds()));
            }
            return read(session);
        });
    }

    private static List<Beat> read(Session session) throws SQLException {
        return session.query(
                Sql.of("SELECT node, beat, timeout_seconds FROM " + session.table()),
                row -> new Beat(row.getString(1), row.getLong(2), Duration.ofSeconds(row.getLong(3))));
    }

    private <T> T onReservedConnection(SqlFunction<Session, T> work) throws SQLException {
        return table.answered(reservation().run(loan -> work.run(table.confirmed(loan))));
    }

    private synchronized Reservation reservation() {
        if (!closed && !reservation.isUsable()) {
            reservation = outbox.connector().reserve(limit);
        }
        return reservation;
    }

    @Override
    public int takeOver(Beat last, Set<String> queues, Instant now, Instant leaseEnd) throws SQLException {
        return outbox.inOwnTransaction(session -> {
            Sql forget = Sql.of(
                    "DELETE FROM " + session.locate(table.table()) + " WHERE node = ? AND beat = ?",
                    last.node(),
                    last.number());
            int ended = 0;
            if (session.update(forget) > 0) {
                for (String queue : new TreeSet<>(queues)) {
                    ended += endLeases(CopyTable.queue(session, queue), last.node(), now, leaseEnd);
                }
            }
            return ended;
        });
    }

    // The rows are read first and then changed by id, as MySQL would otherwise lock those of living nodes too.
    private static int endLeases(Session queue, String node, Instant now, Instant leaseEnd) throws SQLException {
        Dialect dialect = queue.dialect();
        String prefix = node + ":";
        Sql ofNode = Sql.of("claimed_by LIKE ? ESCAPE '!'", prefix.replace("_", "!_") + "%");
        List<Long> ids = queue.numbers(Sql.of(
                "SELECT id ?",
                queue.fromPending(
                        "claimed_until >= ? AND claimed_until <= ? AND ?",
                        dialect.time(now),
                        dialect.time(leaseEnd),
                        Session.filter(ofNode))));
        return queue.updateByIds(
                ids.stream().sorted().toList(),
                Sql.of("claimed_until = ?", dialect.time(now.minusMillis(1))),
                Sql.of("status = 'PENDING' AND ?", ofNode));
    }

    @Override
    public synchronized void close() {
        closed = true;
        reservation.close();
    }
}
