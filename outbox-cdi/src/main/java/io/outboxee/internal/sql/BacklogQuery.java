package io.outboxee.internal.sql;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;

/** Counts what is unfinished. */
final class BacklogQuery {

    private BacklogQuery() {}

    static Backlog read(Session session, Instant now) throws SQLException {
        Dialect dialect = session.dialect();
        // A row that waits although nobody has touched it was delayed by its writer. Its age starts when it is due.
        String waitingSince = "CASE WHEN claimed_by IS NULL AND attempts = 0 AND partition_key IS NULL"
                + " AND claimed_until < ? AND (delivery IS NULL OR delivery = ?) THEN claimed_until ELSE "
                + dialect.storedAt() + " END";
        long failed = session.query(
                        Sql.of("SELECT COUNT(*) FROM " + dialect.through("claim") + " WHERE status = 'FAILED'"),
                        row -> row.getLong(1))
                .get(0);
        Sql pending = Sql.of(
                "SELECT COUNT(*), " + dialect.timeAsText("MIN(" + waitingSince + ")") + " FROM "
                        + dialect.through("claim") + " WHERE " + dialect.isPending(),
                dialect.time(Parking.EARLIEST),
                DeliveryNote.LISTENED_JSON);
        return session.query(pending, row -> {
                    Instant oldest = UtcText.parse(row.getString(2));
                    long age =
                            oldest == null ? 0 : Duration.between(oldest, now).toSeconds();
                    return new Backlog(row.getLong(1), failed, Math.max(0, age));
                })
                .get(0);
    }
}
