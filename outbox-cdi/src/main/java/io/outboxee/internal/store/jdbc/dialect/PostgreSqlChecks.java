package io.outboxee.internal.store.jdbc.dialect;

import io.outboxee.internal.config.TableName;
import io.outboxee.internal.store.SchemaDefect;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Rights, storage and sequences, from PostgreSQL's catalogue. */
final class PostgreSqlChecks implements TableChecks {

    // Not through to_regclass, which fails without the right to use the schema.
    private static final String TABLE = "SELECT c.oid, quote_ident(current_user), has_schema_privilege(n.oid, 'USAGE'),"
            + " c.relpersistence = 'u'"
            + " FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
            + " WHERE c.relname = CAST(lower(?) AS name) AND n.nspname = ?";

    // A serial column's default depends on its sequence. An identity column's sequence depends on the column.
    private static final String SEQUENCES =
            "SELECT quote_ident(n.nspname) || '.' || quote_ident(c.relname), s.seqcache,"
                    + " has_sequence_privilege(c.oid, 'USAGE'), f.serial AND NOT has_sequence_privilege(c.oid, 'USAGE, UPDATE')"
                    + " FROM (SELECT d.refobjid AS id, true AS serial FROM pg_attrdef a JOIN pg_depend d ON d.objid = a.oid"
                    + " AND d.classid = CAST('pg_attrdef' AS regclass) WHERE a.adrelid = CAST(? AS oid)"
                    + " UNION ALL SELECT objid, false FROM pg_depend WHERE refobjid = CAST(? AS oid) AND deptype = 'i'"
                    + " AND classid = CAST('pg_class' AS regclass)) f JOIN pg_sequence s ON s.seqrelid = f.id"
                    + " JOIN pg_class c ON c.oid = f.id JOIN pg_namespace n ON n.oid = c.relnamespace";

    @Override
    public List<SchemaDefect> rights(Session session, List<String> needed) throws SQLException {
        List<SchemaDefect> defects = new ArrayList<>();
        for (Table table : find(session)) {
            if (!table.schemaIsUsable) {
                defects.add(usage("SCHEMA " + session.table().qualifier(), table.user));
            }
            List<String> missing = new ArrayList<>();
            for (String right : needed) {
                String test = right.equals("DELETE") ? "has_table_privilege" : "has_any_column_privilege";
                if (!session.execute(Sql.of("SELECT 1 WHERE " + test + "(CAST(? AS oid), ?)", table.oid, right))) {
                    missing.add(right);
                }
            }
            defects.addAll(TableChecks.grant(missing, session.table(), table.user));
            for (Sequence sequence : sequencesOf(session, table)) {
                if (sequence.isDenied) {
                    defects.add(usage("SEQUENCE " + sequence.name, table.user));
                }
            }
        }
        return defects;
    }

    @Override
    public List<SchemaDefect> storage(Session session) throws SQLException {
        TableName name = session.table();
        return find(session).stream()
                .filter(Table::isUnlogged)
                .map(table -> new SchemaDefect(
                        name + " is UNLOGGED, so a crash of the database empties it",
                        "ALTER TABLE " + name + " SET LOGGED"))
                .toList();
    }

    @Override
    public List<SchemaDefect> ids(Session session) throws SQLException {
        List<SchemaDefect> defects = new ArrayList<>();
        TableName name = session.table();
        for (Table table : find(session)) {
            for (Sequence sequence : sequencesOf(session, table)) {
                if (sequence.cache > 1) {
                    defects.add(new SchemaDefect(
                            "each connection caches ids of " + name
                                    + ", so new events overtake older ones of their key",
                            "ALTER SEQUENCE " + sequence.name + " CACHE 1"));
                }
                if (sequence.isReadable && isBehind(session, sequence)) {
                    String literal = "'" + sequence.name.replace("'", "''") + "'";
                    defects.add(TableChecks.idsBehind(
                            name, "SELECT setval(" + literal + ", (SELECT MAX(id) FROM " + name + "))"));
                }
            }
        }
        return defects;
    }

    // The table is read before the sequence, or a concurrent insert could make the sequence seem behind. A sequence
    // that was just restarted reveals its value only through nextval.
    private static boolean isBehind(Session session, Sequence sequence) throws SQLException {
        long highest = session.numbers(Sql.of("SELECT MAX(id) FROM " + session.table()))
                .get(0);
        Sql named = Sql.of("CAST(? AS regclass)", sequence.name);
        Sql last = Sql.of("SELECT COALESCE(pg_sequence_last_value(?), nextval(?))", named, named);
        return highest > 0 && session.numbers(last).get(0) < highest;
    }

    private static SchemaDefect usage(String object, String user) {
        return new SchemaDefect(user + " may not use the " + object, "GRANT USAGE ON " + object + " TO " + user);
    }

    private static List<Table> find(Session session) throws SQLException {
        return session.query(
                Sql.of(TABLE, session.table().name(), session.table().schema()),
                row -> new Table(row.getLong(1), row.getString(2), row.getBoolean(3), row.getBoolean(4)));
    }

    private static List<Sequence> sequencesOf(Session session, Table table) throws SQLException {
        return session.query(
                Sql.of(SEQUENCES, table.oid, table.oid),
                row -> new Sequence(row.getString(1), row.getLong(2), row.getBoolean(3), row.getBoolean(4)));
    }

    private record Table(long oid, String user, boolean schemaIsUsable, boolean isUnlogged) {}

    private record Sequence(String name, long cache, boolean isReadable, boolean isDenied) {}
}
