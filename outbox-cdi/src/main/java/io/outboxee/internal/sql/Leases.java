package io.outboxee.internal.sql;

import io.outboxee.internal.log.LogText;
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
    public Settled settle(List<Settlement> settlements, Instant now) throws SQLException {
        try {
            return database.inOwnTransaction(session -> settle(session, settlements, now));
        } catch (SQLException failure) {
            if (settlements.stream().allMatch(each -> each.change().error() == null)
                    || !database.dialect().isBadText(failure)) {
                throw failure;
            }
            // An adopted table may have a narrow character set.
            List<Settlement> plain =
                    settlements.stream().map(Settlement::inAscii).toList();
            return database.inOwnTransaction(session -> settle(session, plain, now));
        }
    }

    private static Settled settle(Session session, List<Settlement> settlements, Instant now) throws SQLException {
        Map<Group, List<Long>> groups = new LinkedHashMap<>();
        Set<Settlement> fencedFailures = new HashSet<>();
        int lost = 0;
        for (Settlement each : settlements) {
            if (each.change().status() != Status.FAILED) {
                groups.computeIfAbsent(new Group(each.token(), each.change()), group -> new ArrayList<>())
                        .add(each.id());
            } else if (apply(session, each.token(), List.of(each.id()), each.change(), now) == 0) {
                fencedFailures.add(each);
                lost++;
            }
        }
        for (Map.Entry<Group, List<Long>> group : groups.entrySet()) {
            List<Long> ids = group.getValue().stream().sorted().toList();
            lost += ids.size()
                    - apply(session, group.getKey().token(), ids, group.getKey().change(), now);
        }
        return new Settled(lost, fencedFailures);
    }

    static int apply(Session session, String token, List<Long> ids, Change change, Instant now) throws SQLException {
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
        if (change.attempts() != null) {
            set.add(Sql.of("attempts = ?", change.attempts()));
        }
        if (change.error() != null) {
            set.add(Sql.of("error_message = ?", change.error()));
        }
        if (change.note() != null) {
            set.add(Sql.of("delivery = ?", change.note().toJson()));
        }
        return session.updateByIds(ids, Sql.join(", ", set), heldBy(token));
    }

    /** Extends the leases, and returns the ids that the claim still holds. */
    public Set<Long> renew(String token, List<Long> ids, Instant until) throws SQLException {
        return database.inOwnTransaction(session -> {
            int renewed = session.updateByIds(
                    ids, Sql.of("claimed_until = ?", session.dialect().time(until)), heldBy(token));
            return new HashSet<>(
                    renewed == ids.size()
                            ? ids
                            : session.queryByIds(
                                    ids,
                                    byId -> session.selectWhere(byId, "id", heldBy(token)),
                                    row -> row.getLong(1)));
        });
    }

    /** Stores an attempt ahead of a call that the process may not survive. False if the lease is lost. */
    public boolean countAhead(String token, long id, int attempts) throws SQLException {
        return database.inOwnTransaction(
                session -> session.updateByIds(List.of(id), Sql.of("attempts = ?", attempts), heldBy(token)) == 1);
    }

    /** Reads a payload that was too large to come with its claim. Empty if the row is gone. */
    public Optional<String> payload(long id) throws SQLException {
        return database.inOwnTransaction(session -> session
                .query(
                        Sql.of("SELECT payload FROM " + session.dialect().table + " WHERE id = ?", id),
                        row -> row.getString(1))
                .stream()
                .findFirst());
    }

    static Sql heldBy(String token) {
        return Sql.of("status = 'PENDING' AND claimed_by = ?", token);
    }

    /** The end of one row's lease. */
    public record Settlement(long id, String token, Change change) {

        private Settlement inAscii() {
            String error = change.error();
            return error == null ? this : new Settlement(id, token, change.withError(LogText.ascii(error)));
        }
    }

    /**
     * What a settlement could not do.
     *
     * @param lost how many rows had gone to another claim
     */
    public record Settled(int lost, Set<Settlement> fencedFailures) {

        /** Whether the row, which was to fail, had gone to another claim. */
        public boolean wasFenced(Settlement failure) {
            return fencedFailures.contains(failure) || fencedFailures.contains(failure.inAscii());
        }
    }

    private record Group(String token, Change change) {}
}
