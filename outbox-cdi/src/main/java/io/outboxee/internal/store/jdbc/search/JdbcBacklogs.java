package io.outboxee.internal.store.jdbc.search;

import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.Backlog;
import io.outboxee.internal.store.Backlogs;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.DelayedRows;
import io.outboxee.internal.store.jdbc.Index;
import io.outboxee.internal.store.jdbc.Rows;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.UtcText;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Counts unfinished rows in three statements, however many subscriptions there are. */
public final class JdbcBacklogs {

    // The health check waits for this count, so it is better to retry than to wait on a dead connection.
    private static final Duration LONGEST_LIMITED_COUNT = Duration.ofSeconds(5);
    private static final String COLUMNS =
            "status, claimed_by, claimed_until, attempts, error_message, partition_key, delivery, stored_at, created_at";

    private final int limit;
    private final Instant now;

    private JdbcBacklogs(int limit, Instant now) {
        this.limit = limit;
        this.now = now;
    }

    /** See {@link SubscriptionStore#backlogs}. */
    public static Backlogs count(Database outbox, int limit, Instant now) throws SQLException {
        Database timed = limit == SubscriptionStore.ALL
                ? outbox.allowing(JdbcCounts.LONGEST_FULL_COUNT)
                : outbox.within(LONGEST_LIMITED_COUNT);
        return timed.inOwnTransaction(new JdbcBacklogs(limit, now)::count);
    }

    private Backlogs count(Session outbox) throws SQLException {
        Dialect dialect = outbox.dialect();
        Session copies = outbox.on(outbox.table().deliveries(), null);
        String storedAt = Rows.storedAt(dialect);
        // The outbox comes first, so that a row which is copied meanwhile is not missed. Every copy is unfinished, and
        // the primary key has the oldest first.
        return new Backlogs(
                grouped(outbox, "event_type", storedAt, outbox.from(Index.CLAIM, dialect.hasStatus(Status.PENDING))),
                grouped(outbox, "event_type", storedAt, outbox.from(Index.CLAIM, dialect.hasStatus(Status.FAILED))),
                grouped(
                        copies,
                        "subscription",
                        "COALESCE(created_at, stored_at)",
                        copies.from(Index.PRIMARY, limit == SubscriptionStore.ALL ? "1 = 1" : "1 = 1 ORDER BY id")));
    }

    /** A pending row's age starts at {@code waitingSince}, or if its writer delayed it, when it is due. */
    private Map<String, Backlog> grouped(Session session, String group, String waitingSince, Sql rows)
            throws SQLException {
        Dialect dialect = session.dialect();
        String oldest =
                "MIN(CASE WHEN status = 'FAILED' THEN NULL WHEN ? THEN claimed_until ELSE " + waitingSince + " END)";
        Sql query = Sql.of(
                "SELECT " + group + ", COUNT(*), SUM(CASE WHEN status = 'FAILED' THEN 1 ELSE 0 END), "
                        + dialect.timeAsText(oldest) + " ? GROUP BY " + group,
                DelayedRows.byTheirWriter(dialect),
                limit == SubscriptionStore.ALL
                        ? rows
                        : Sql.of("FROM (?) seen", dialect.first(limit, group + ", " + COLUMNS, rows)));
        return session
                .query(query, row -> {
                    Instant since = Objects.requireNonNullElse(UtcText.parse(row.getString(4)), now);
                    long failed = row.getLong(3);
                    return Map.entry(
                            row.getString(1),
                            new Backlog(
                                    row.getLong(2) - failed,
                                    failed,
                                    Math.max(0, Duration.between(since, now).toSeconds())));
                })
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
