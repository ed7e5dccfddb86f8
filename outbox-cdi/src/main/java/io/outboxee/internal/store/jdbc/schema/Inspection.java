package io.outboxee.internal.store.jdbc.schema;

import io.outboxee.internal.config.TableName;
import io.outboxee.internal.store.SchemaDefect;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import io.outboxee.internal.store.jdbc.dialect.TableChecks;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Looks for what a migration cannot mend: missing rights, unsafe storage, ids out of order, and indexes that it may not rebuild. */
public final class Inspection {

    private static final List<String> ALL_RIGHTS = List.of("SELECT", "INSERT", "UPDATE", "DELETE");

    private Inspection() {}

    /** Finds the defects of the outbox table, and of those that exist beside it. */
    public static List<SchemaDefect> of(Database outbox) throws SQLException {
        if (outbox.dialect().checks().equals(TableChecks.NONE)) {
            return List.of();
        }
        return outbox.inOwnTransaction(session -> {
            List<SchemaDefect> defects = new ArrayList<>();
            for (TableName name : outbox.table().family()) {
                Session table = session.on(name, null);
                if (table.tableExists()) {
                    boolean isOutbox = name.equals(outbox.table());
                    defects.addAll(rights(table));
                    defects.addAll(table.dialect().checks().storage(table));
                    defects.addAll(invalidIndexes(table));
                    if ((isOutbox || name.equals(outbox.table().deliveries())) && mayRead(table)) {
                        defects.addAll(table.dialect().checks().ids(table));
                    }
                }
            }
            return defects;
        });
    }

    static List<SchemaDefect> rights(Session table) throws SQLException {
        return table.dialect().checks().rights(table, ALL_RIGHTS);
    }

    private static boolean mayRead(Session table) throws SQLException {
        return table.dialect().checks().rights(table, List.of("SELECT")).isEmpty();
    }

    private static List<SchemaDefect> invalidIndexes(Session table) throws SQLException {
        return table.dialect().names(table, Syntax.INVALID_INDEXES).stream()
                .filter(index -> index.matches("\\w+_idx"))
                .map(table.table()::qualified)
                .map(index -> new SchemaDefect(
                        "the index " + index + " is invalid, so queries do without it",
                        "REINDEX INDEX CONCURRENTLY " + index,
                        false))
                .toList();
    }
}
