package io.outboxee.internal.store.jdbc.dialect;

import io.outboxee.internal.config.TableName;
import io.outboxee.internal.store.SchemaDefect;
import io.outboxee.internal.store.jdbc.Session;
import java.sql.SQLException;
import java.util.List;

/** Asks a server what is wrong with the session's table, other than its columns and indexes. */
public interface TableChecks {

    /** For a database that has no rights, and cannot give an id below one in the table. */
    TableChecks NONE = (session, needed) -> List.of();

    /** Checks that the user has these privileges, named as in SQL, such as {@code INSERT}. */
    List<SchemaDefect> rights(Session session, List<String> needed) throws SQLException;

    /** Whether the table's rows roll back with their transaction, and outlive a crash of the server. */
    default List<SchemaDefect> storage(Session session) throws SQLException {
        return List.of();
    }

    /** Checks that new rows get higher ids than older ones. The order within a key depends on that. */
    default List<SchemaDefect> ids(Session session) throws SQLException {
        return List.of();
    }

    static List<SchemaDefect> grant(List<String> missing, TableName table, String user) {
        String rights = String.join(", ", missing);
        return missing.isEmpty()
                ? List.of()
                : List.of(new SchemaDefect(
                        user + " lacks rights on " + table, "GRANT " + rights + " ON " + table + " TO " + user));
    }

    static SchemaDefect idsBehind(TableName table, String remedy) {
        return new SchemaDefect(
                "the next id of " + table + " is below one that it holds, as after a restore, so new events overtake"
                        + " older ones of their key, or fail to be stored",
                remedy);
    }
}
