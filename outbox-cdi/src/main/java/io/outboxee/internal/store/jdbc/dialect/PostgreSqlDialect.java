package io.outboxee.internal.store.jdbc.dialect;

import static java.util.Map.entry;

import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Session;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * PostgreSQL has no index hints, and an outbox's statistics are wrong just when it matters: after downtime has flooded
 * a table that was analysed while empty. So each statement is written to leave the planner one good plan. Our indexes
 * compare {@code status} in the "C" collation, which LaraFly's indexes on it cannot serve.
 */
final class PostgreSqlDialect extends Dialect {

    private static final String DEADLOCK = "40P01";
    private static final String LOCK_TIMEOUT = "55P03";

    // The condition of the foreign index. No other index can serve it, or the expressions that go with it.
    private static final String IS_FOREIGN =
            "CASE WHEN settled_at IS NULL AND (event_id IS NULL OR status = 'PUBLISHED') THEN 1 ELSE 0 END = 1";

    private static final String INDEXES =
            "SELECT c.relname FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE i.indrelid = to_regclass({0})";
    private static final Map<Syntax, String> SYNTAX = Map.ofEntries(
            entry(Syntax.HAS_STATUS, "status COLLATE \"C\" = '{0}'"),
            // A range keeps status in the sort order, which rules out a walk along the primary key.
            entry(Syntax.KEY_HAS_STATUS, "status COLLATE \"C\" BETWEEN '{0}' AND '{0}'"),
            entry(Syntax.KEY_IS_UNFINISHED, "status COLLATE \"C\" BETWEEN 'FAILED' AND 'PENDING'"),
            entry(Syntax.KEY_ORDER, "status COLLATE \"C\", {0}"),
            entry(Syntax.NOT_ADOPTED, IS_FOREIGN + " AND status || '' = 'PENDING' AND id + 0 <= {0}"),
            entry(Syntax.FINISHED_ELSEWHERE, IS_FOREIGN + " AND status || '' = 'PUBLISHED' AND id + 0 > {0}"),
            entry(Syntax.LEASE_ORDER, " ORDER BY partition_key, claimed_by"),
            entry(Syntax.DUE_ORDER, "claimed_until, id"),
            entry(Syntax.FRESH_ORDER, "claimed_until, id"),
            // Reading the catalogue makes the session notice a table that was created since its transaction began.
            entry(Syntax.TABLE_EXISTS, "SELECT 1 FROM pg_class WHERE oid = to_regclass({0})"),
            entry(
                    Syntax.LOCATE,
                    "SELECT n.nspname, quote_ident(n.nspname) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
                            + " WHERE c.relname = CAST(lower({2}) AS name)"
                            + " AND COALESCE(n.nspname = lower({1}), pg_table_is_visible(c.oid))"),
            entry(
                    Syntax.HAS_GIVEN_IDS,
                    "SELECT 1 FROM pg_sequences WHERE last_value IS NOT NULL AND quote_ident(schemaname) || '.'"
                            + " || quote_ident(sequencename) = pg_get_serial_sequence({0}, 'id')"),
            entry(Syntax.INDEXES, INDEXES + " AND i.indisvalid"),
            entry(Syntax.INVALID_INDEXES, INDEXES + " AND NOT i.indisvalid"),
            entry(Syntax.UNLESS_LOCKED, "{0} FOR UPDATE SKIP LOCKED"),
            entry(Syntax.TEXT_AS_JSON, "CAST({0} AS json)"),
            entry(Syntax.JSON_AS_TEXT, "CAST({0} AS text)"),
            entry(Syntax.PAYLOAD_SIZE, "octet_length(CAST(payload AS text))"),
            entry(Syntax.INSERT_ONCE, Syntax.INSERT_ONCE.standard + " ON CONFLICT DO NOTHING"),
            entry(
                    Syntax.INSERT_ALL_ONCE,
                    Syntax.INSERT_ALL_ONCE.standard + " ON CONFLICT DO NOTHING RETURNING event_id"),
            // The time-outs keep a frozen node's locks, or our wait for a table lock, from stalling everybody else.
            entry(
                    Syntax.BEGIN,
                    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SELECT set_config('enable_seqscan', 'off', true),"
                            + " set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true),"
                            + " set_config('plan_cache_mode', 'force_generic_plan', true),"
                            + " set_config('lock_timeout', '2s', true),"
                            + " set_config('idle_in_transaction_session_timeout', '15s', true)"));

    PostgreSqlDialect() {
        super(
                "postgresql",
                ClaimStrategy.SKIP_LOCKED,
                Set.of(
                        Feature.UPDATE_RETURNING,
                        Feature.ARRAYS,
                        Feature.MULTI_ROW_INSERT,
                        Feature.PIPELINED_BATCHES,
                        Feature.LOCKS_IN_SUBQUERIES,
                        Feature.LOCKS_NO_GAPS,
                        Feature.ENDED_TRANSACTION_FAILS,
                        Feature.PARTIAL_CLAIM_INDEX),
                SYNTAX);
    }

    @Override
    public Failure classify(SQLException failure) {
        String state = failure.getSQLState();
        return DEADLOCK.equals(state) || LOCK_TIMEOUT.equals(state) ? Failure.CONFLICT : super.classify(failure);
    }

    @Override
    public void buildIndex(Database table, String name, Function<Session, String> ddl) throws SQLException {
        PostgreSqlIndexes.build(table, name, ddl);
    }

    @Override
    public TableChecks checks() {
        return new PostgreSqlChecks();
    }
}
