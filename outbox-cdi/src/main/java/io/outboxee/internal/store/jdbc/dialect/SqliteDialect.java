package io.outboxee.internal.store.jdbc.dialect;

import static java.util.Map.entry;

import io.outboxee.internal.config.ClaimStrategy;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;

/**
 * SQLite, which keeps times as text. A transaction would take its one write lock even for an idle poll, and the driver
 * retakes it on commit, which can fail a commit that has succeeded. Optimistic leases need no transaction.
 */
final class SqliteDialect extends Dialect {

    private static final int BUSY = 5;

    private static final Map<Syntax, String> SYNTAX = Map.ofEntries(
            entry(Syntax.FIRST_ROWS, "SELECT {1} {2} LIMIT {0}"),
            entry(Syntax.BY_INDEX, "{0} INDEXED BY {1}"),
            entry(Syntax.TEXT_AS_TIME, "{0}"),
            // LaraFly's timestamps have no fraction, and as text would sort before our own of the same second.
            entry(Syntax.IN_UTC, "STRFTIME('%Y-%m-%d %H:%M:%f', {0})"),
            entry(Syntax.FIRST_CHARACTERS, "SUBSTR({0}, 1, {1})"),
            entry(Syntax.TABLE_EXISTS, "SELECT 1 FROM pragma_table_info({2}, COALESCE({1}, 'main')) LIMIT 1"),
            // Tables are not located: the pool may have no second connection for that, and SQLite has no search path.
            entry(Syntax.LOCATE, ""),
            entry(Syntax.HAS_GIVEN_IDS, "SELECT 1 FROM sqlite_sequence WHERE name = {2}"),
            entry(Syntax.INDEXES, "SELECT name FROM pragma_index_list({2}, COALESCE({1}, 'main'))"),
            entry(Syntax.PAYLOAD_SIZE, "LENGTH(payload)"),
            entry(Syntax.INSERT_ONCE, Syntax.INSERT_ONCE.standard + " ON CONFLICT DO NOTHING"));

    SqliteDialect() {
        super(
                "sqlite",
                ClaimStrategy.OPTIMISTIC_LEASE,
                Set.of(Feature.ONE_WRITER, Feature.READS_KEYS_TOGETHER),
                SYNTAX);
    }

    @Override
    public Failure classify(SQLException failure) {
        if (failure.getErrorCode() == BUSY) {
            return Failure.CONFLICT;
        }
        if (String.valueOf(failure.getMessage()).contains("SQLITE_CONSTRAINT_PRIMARYKEY")) {
            return Failure.DUPLICATE;
        }
        return String.valueOf(failure.getMessage()).contains("no such table") ? Failure.UNKNOWN_TABLE : Failure.OTHER;
    }

    // SQLite's own messages name only constraints and columns. A trigger's can say anything.
    @Override
    public boolean mayQuoteValues(SQLException failure) {
        return String.valueOf(failure.getMessage()).contains("SQLITE_CONSTRAINT_TRIGGER");
    }

    // SQLite wants the schema on the index, not on its table.
    @Override
    public String qualified(String ddl) {
        return ddl.replaceFirst("INDEX (\\w+)\\s+ON (\\w+)\\.", "INDEX $2.$1 ON ");
    }
}
