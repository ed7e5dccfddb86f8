package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.config.TableName;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Where an outbox's tables were found. Every statement names them in full from then on: an application may change its
 * session's search path or database, and an event written to another table of the same name would never be read.
 *
 * @param payloadRounds whether the outbox table that was found keeps a payload's decimals as doubles
 */
public record Locations(Map<String, TableName> byName, boolean payloadRounds) {

    static final Locations UNKNOWN = new Locations(Map.of(), false);

    /**
     * Locates the tables, on one of our own connections. The result is unknown while the outbox table does not exist.
     */
    static Locations find(Session session) throws SQLException {
        if (session.dialect().lacks(Syntax.LOCATE)) {
            return new Locations(Map.of(session.table().name(), session.table()), false);
        }
        Optional<TableName> outbox = locate(session);
        if (outbox.isEmpty()) {
            return UNKNOWN;
        }
        // Tables that do not exist yet will be created in the outbox table's schema.
        Map<String, TableName> byName = new HashMap<>();
        outbox.get().family().forEach(table -> byName.put(table.name(), table));
        for (TableName table : session.table().family()) {
            locate(session.on(table, null)).ifPresent(found -> byName.put(table.name(), found));
        }
        return new Locations(
                Map.copyOf(byName),
                !session.dialect().lacks(Syntax.PAYLOAD_ROUNDS)
                        && session.execute(session.about(Syntax.PAYLOAD_ROUNDS)));
    }

    boolean areKnown() {
        return !byName.isEmpty();
    }

    TableName of(TableName table) {
        return byName.getOrDefault(table.name(), table);
    }

    private static Optional<TableName> locate(Session session) throws SQLException {
        String name = session.table().name();
        return session
                .query(session.about(Syntax.LOCATE), row -> new TableName(row.getString(1), name, row.getString(2)))
                .stream()
                .findFirst();
    }
}
