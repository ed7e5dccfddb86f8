package io.outboxee.internal.store.jdbc.search;

import io.outboxee.internal.model.Backlog;
import io.outboxee.internal.model.DeliveryNote;
import io.outboxee.internal.model.Parking;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.store.Counts;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.UtcText;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** {@link Counts} in SQL. */
public final class JdbcCounts implements Counts {

    static final Duration LONGEST_FULL_COUNT = Duration.ofMinutes(10);
    // Health waits for it, and is better served by a new try than by a connection that has died.
    private static final Duration LONGEST_LIMITED_COUNT = Duration.ofSeconds(5);
    private static final String AGE_COLUMNS =
            "claimed_by, claimed_until, attempts, partition_key, delivery, stored_at, created_at";

    private final Database database;
    private final Clock clock;

    public JdbcCounts(Database database, Clock clock) {
        this.database = database;
        this.clock = clock;
    }

    @Override
    public Backlog backlog() throws SQLException {
        return database.allowing(LONGEST_FULL_COUNT)
                .inOwnTransaction(session -> backlog(session, (columns, all) -> all));
    }

    @Override
    public Backlog backlogUpTo(int limit) throws SQLException {
        return database.within(LONGEST_LIMITED_COUNT)
                .inOwnTransaction(session -> backlog(
                        session,
                        (columns, all) ->
                                Sql.of("FROM (?) seen", session.dialect().first(limit, columns, all))));
    }

    @Override
    public long published() throws SQLException {
        return database.allowing(LONGEST_FULL_COUNT)
                .inOwnTransaction(session -> count(session, session.from(Index.CLAIM, "status = 'PUBLISHED'")));
    }

    @Override
    public long lastId() throws SQLException {
        return database.inOwnTransaction(session -> session.numbers(Sql.of("SELECT MAX(id) FROM " + session.table()))
                .get(0));
    }

    private Backlog backlog(Session session, Sample sample) throws SQLException {
        Dialect dialect = session.dialect();
        Instant now = clock.instant();
        // A row that waits although nobody has touched it was delayed by its writer. Its age starts when it is due.
        String waitingSince = "CASE WHEN claimed_by IS NULL AND attempts = 0 AND partition_key IS NULL"
                + " AND claimed_until < ? AND (delivery IS NULL OR delivery = ?) THEN claimed_until ELSE "
                + (session.subscription() == null ? Rows.storedAt(dialect) : "COALESCE(created_at, stored_at)")
                + " END";
        // On PostgreSQL, the index of failed copies compares the status as the claim index does.
        String hasFailed = session.subscription() == null ? "status = 'FAILED'" : dialect.hasStatus(Status.FAILED);
        long failed = count(session, sample.of("id", session.from(Index.CLAIM, hasFailed)));
        Sql pending = Sql.of(
                "SELECT COUNT(*), " + dialect.timeAsText("MIN(" + waitingSince + ")") + " ?",
                dialect.time(Parking.EARLIEST),
                DeliveryNote.LISTENED_JSON,
                sample.of(AGE_COLUMNS, session.from(Index.CLAIM, dialect.hasStatus(Status.PENDING))));
        return session.query(pending, row -> {
                    Instant oldest = UtcText.parse(row.getString(2));
                    long age =
                            oldest == null ? 0 : Duration.between(oldest, now).toSeconds();
                    return new Backlog(row.getLong(1), failed, Math.max(0, age));
                })
                .get(0);
    }

    private static long count(Session session, Sql rows) throws SQLException {
        return session.numbers(Sql.of("SELECT COUNT(*) ?", rows)).get(0);
    }

    /** Which of the rows are counted. */
    private interface Sample {
        Sql of(String columns, Sql all);
    }
}
