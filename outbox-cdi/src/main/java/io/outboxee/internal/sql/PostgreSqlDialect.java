package io.outboxee.internal.sql;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * PostgreSQL has no index hints, and an outbox's statistics are wrong just when it matters: after an outage has flooded
 * a table that was analysed while empty. So each statement is written to leave the planner one good plan. Our indexes
 * compare {@code status} in the "C" collation, which LaraFly's indexes on it cannot serve.
 */
final class PostgreSqlDialect extends Dialect {

    private static final String DEADLOCK = "40P01";
    private static final String LOCK_TIMEOUT = "55P03";

    PostgreSqlDialect(TableName table) {
        super(table);
    }

    @Override
    ClaimStrategy bestStrategy() {
        return ClaimStrategy.SKIP_LOCKED;
    }

    @Override
    List<String> migrations() {
        return migrationsFromLaraFly("postgresql");
    }

    @Override
    List<String> indexNames(Session session, TableName table) throws SQLException {
        return session.query(
                Sql.of(
                        "SELECT c.relname FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid"
                                + " WHERE i.indrelid = to_regclass(?)",
                        table.toString()),
                row -> row.getString(1));
    }

    // The time-outs keep a frozen node's locks, or our wait for a table lock, from stalling everybody else.
    @Override
    String transactionPreamble() {
        return "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SELECT set_config('enable_seqscan', 'off', true),"
                + " set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true),"
                + " set_config('plan_cache_mode', 'force_generic_plan', true),"
                + " set_config('lock_timeout', '2s', true),"
                + " set_config('idle_in_transaction_session_timeout', '15s', true)";
    }

    @Override
    boolean isConflict(SQLException failure) {
        return super.isConflict(failure)
                || DEADLOCK.equals(failure.getSQLState())
                || LOCK_TIMEOUT.equals(failure.getSQLState());
    }

    @Override
    String isPending() {
        return "status COLLATE \"C\" = 'PENDING'";
    }

    // A range, not an equality: it keeps status in the sort order, which rules out a walk along the primary key.
    @Override
    String keyHasStatus(String status) {
        return "status COLLATE \"C\" BETWEEN '" + status + "' AND '" + status + "'";
    }

    @Override
    String keyOrder() {
        return "status COLLATE \"C\", id";
    }

    // LaraFly's claim index does not end in the id here. Failed rows have an index of their own, and published rows are
    // most of the primary key.
    @Override
    List<IdRange> rowsOf(Status status) {
        return status == Status.PENDING
                ? super.rowsOf(status)
                : List.of(new IdRange(through(null), Sql.of("status COLLATE \"C\" = '" + status + "'"), "id"));
    }

    @Override
    String readyOrder() {
        return "claimed_until, id";
    }

    @Override
    boolean updateReturnsRows() {
        return true;
    }

    @Override
    Sql fronts(Map<String, Integer> sizes, boolean withFailed) {
        String rows = front("PENDING", "k.size") + (withFailed ? " UNION ALL " + front("FAILED", "1") : "");
        return Sql.of(
                "SELECT f.* FROM unnest(?, ?) AS k (name, size), LATERAL (" + rows + ") f",
                sizes.keySet().toArray(String[]::new),
                sizes.values().stream().mapToInt(Integer::intValue).toArray());
    }

    private String front(String status, String limit) {
        return "(SELECT " + Slot.columns(this) + " FROM " + table + " WHERE partition_key = k.name AND "
                + keyHasStatus(status) + " ORDER BY " + keyOrder() + " LIMIT " + limit + ")";
    }

    @Override
    Sql in(String column, List<?> values) {
        Object array = values.get(0) instanceof Long ? values.toArray(Long[]::new) : values.toArray(String[]::new);
        return Sql.of(column + " = ANY (?)", array);
    }

    @Override
    String jsonParameter() {
        return "CAST(? AS json)";
    }

    @Override
    int rowsPerInsert() {
        return 24;
    }

    @Override
    String payloadSize() {
        return "octet_length(CAST(payload AS text))";
    }

    @Override
    boolean insertOnce(Session session, InboxEntry entry) throws SQLException {
        return session.update(Sql.of("INSERT ? ON CONFLICT DO NOTHING", intoInbox(entry))) == 1;
    }
}
