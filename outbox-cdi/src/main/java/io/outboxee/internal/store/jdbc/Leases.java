package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.log.LogText;
import io.outboxee.internal.model.Change;
import io.outboxee.internal.model.Parking;
import io.outboxee.internal.model.Settled;
import io.outboxee.internal.model.Settlement;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What the holder of a lease may do to its rows. Each statement needs the claim's token, or it changes nothing. */
public final class Leases {

    private final Database database;

    Leases(Database database) {
        this.database = database;
    }

    /** Ends the leases in one transaction. Rows with the same change share a statement. */
    Settled settle(List<Settlement> settlements, Instant now) throws SQLException {
        try {
            return database.inOwnTransaction(session -> settle(session, settlements, now));
        } catch (SQLException failure) {
            if (settlements.stream().allMatch(each -> each.change().error() == null)
                    || !database.failedAs(Dialect.Failure.BAD_TEXT, failure)) {
                throw failure;
            }
            // An adopted table may have a narrow character set.
            List<Settlement> plain = settlements.stream().map(Leases::inAscii).toList();
            return database.inOwnTransaction(session -> settle(session, plain, now));
        }
    }

    private static Settled settle(Session session, List<Settlement> settlements, Instant now) throws SQLException {
        Map<Group, List<Long>> groups = new LinkedHashMap<>();
        Set<Long> fencedFailures = new HashSet<>();
        int lost = 0;
        for (Settlement each : settlements) {
            if (each.change().status() != Status.FAILED) {
                groups.computeIfAbsent(new Group(each.token(), each.change()), group -> new ArrayList<>())
                        .add(each.id());
            } else if (apply(session, each.token(), List.of(each.id()), each.change(), now) == 0
                    && !hasFailed(session, each)) {
                fencedFailures.add(each.id());
                lost++;
            }
        }
        List<Sql> statements = new ArrayList<>();
        int rows = 0;
        for (Map.Entry<Group, List<Long>> group : groups.entrySet()) {
            List<Long> ids = group.getValue().stream().sorted().toList();
            rows += ids.size();
            statements.addAll(ending(
                    session, heldBy(group.getKey().token()), ids, group.getKey().change(), now));
        }
        return new Settled(lost + rows - session.updateAll(statements), fencedFailures);
    }

    // An earlier try may have got this far: SQLite commits each statement, and any commit's answer can be lost.
    private static boolean hasFailed(Session session, Settlement failure) throws SQLException {
        Sql failed = Sql.of("status = 'FAILED'");
        return session.query(
                        session.selectWhere(Sql.of("id = ?", failure.id()), "error_message", failed),
                        row -> String.valueOf(row.getString(1)))
                .contains(failure.change().error());
    }

    /** Ends the leases that the token still holds, and counts them. */
    public static int apply(Session session, String token, List<Long> ids, Change change, Instant now)
            throws SQLException {
        return session.updateAll(ending(session, heldBy(token), ids, change, now));
    }

    /** Marks as published rows that this transaction has locked, and that need no lease therefore. */
    public static void publishLocked(Session session, List<Long> ids, Instant now) throws SQLException {
        session.updateAll(ending(session, Sql.of("status = 'PENDING'"), ids, Change.PUBLISH, now));
    }

    private static List<Sql> ending(Session session, Sql held, List<Long> ids, Change change, Instant now) {
        if (session.subscription() != null && change.status() == Status.PUBLISHED) {
            // The outbox row is the record, so a finished copy just goes.
            return session.deletesByIds(ids, held);
        }
        Dialect dialect = session.dialect();
        List<Sql> set = new ArrayList<>();
        set.add(Sql.of("claimed_by = NULL"));
        set.add(
                switch (change.status()) {
                    case PENDING -> Sql.of("claimed_until = ?", dialect.time(change.dueAt()));
                    case PUBLISHED ->
                        Sql.of(
                                "status = 'PUBLISHED', processed_at = CURRENT_TIMESTAMP, settled_at = ?,"
                                        + " claimed_until = NULL, delivery = NULL",
                                dialect.time(now));
                    case FAILED ->
                        Sql.of(
                                "status = 'FAILED', failed_at = CURRENT_TIMESTAMP, settled_at = ?, claimed_until = NULL",
                                dialect.time(now));
                });
        return updates(session, held, ids, set, change);
    }

    private static List<Sql> updates(Session session, Sql held, List<Long> ids, List<Sql> lease, Change change) {
        List<Sql> set = new ArrayList<>(lease);
        if (change.attempts() != null) {
            set.add(Sql.of("attempts = ?", change.attempts()));
        }
        if (change.error() != null) {
            set.add(Sql.of("error_message = ?", change.error()));
        }
        if (change.note() != null) {
            set.add(Sql.of("delivery = ?", change.note().toJson()));
        }
        return session.updatesByIds(ids, Sql.join(", ", set), held);
    }

    /** Extends the leases, and returns the ids that the claim still holds. */
    Set<Long> renew(String token, List<Long> ids, Change progress) throws SQLException {
        return database.inOwnTransaction(session -> {
            Sql until = Sql.of("claimed_until = ?", session.dialect().time(progress.dueAt()));
            int renewed = session.updateAll(updates(session, heldBy(token), ids, List.of(until), progress));
            return new HashSet<>(
                    renewed == ids.size()
                            ? ids
                            : session.queryByIds(
                                    ids,
                                    byId -> session.selectWhere(byId, "id", heldBy(token)),
                                    row -> row.getLong(1)));
        });
    }

    /** Reads a payload that was too large to come with its claim. Empty if the row is gone. */
    Optional<String> payload(long id) throws SQLException {
        return database.inOwnTransaction(
                session -> session.query(Rows.payload(session, id), row -> row.getString(1)).stream()
                        .findFirst());
    }

    /** Makes fresh again those of the rows that are parked at this instant of {@link Parking}, and counts them. */
    public static int unpark(Session session, List<Long> ids, Instant parkedAt) throws SQLException {
        return session.updateByIds(
                ids,
                Sql.of("claimed_until = NULL"),
                Sql.of(
                        "status = 'PENDING' AND claimed_until = ?",
                        session.dialect().time(parkedAt)));
    }

    public static Sql heldBy(String token) {
        return Sql.of("status = 'PENDING' AND claimed_by = ?", token);
    }

    private static Settlement inAscii(Settlement settlement) {
        String error = settlement.change().error();
        return error == null
                ? settlement
                : new Settlement(
                        settlement.id(), settlement.token(), settlement.change().withError(LogText.ascii(error)));
    }

    private record Group(String token, Change change) {}
}
