package io.outboxee.internal.store.jdbc.dialect;

import io.outboxee.internal.config.TableName;
import io.outboxee.internal.store.SchemaDefect;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** MySQL's catalogue leaves out the rights that come from a role. EXPLAIN needs the same ones as its statement. */
final class MySqlChecks implements TableChecks {

    @Override
    public List<SchemaDefect> rights(Session session, List<String> needed) throws SQLException {
        List<String> missing = new ArrayList<>();
        for (String right : needed) {
            try {
                session.execute(Sql.of("EXPLAIN " + statement(session, right) + " WHERE 1 = 0"));
            } catch (SQLException failure) {
                if (session.dialect().classify(failure) != Dialect.Failure.DENIED) {
                    throw failure;
                }
                missing.add(right);
            }
        }
        return missing.isEmpty() ? List.of() : TableChecks.grant(missing, session.table(), account(session));
    }

    @Override
    public List<SchemaDefect> storage(Session session) throws SQLException {
        TableName table = session.table();
        return session.query(
                Sql.of(
                        "SELECT engine FROM information_schema.tables WHERE table_schema = COALESCE(?, DATABASE())"
                                + " AND table_name = ? AND UPPER(engine) <> 'INNODB'",
                        table.schema(),
                        table.name()),
                row -> new SchemaDefect(
                        table + " has the engine " + row.getString(1) + ", so its rows may outlive a rollback",
                        "ALTER TABLE " + table + " ENGINE = InnoDB"));
    }

    private static String statement(Session session, String right) throws SQLException {
        TableName table = session.table();
        return switch (right) {
            case "INSERT" -> "INSERT INTO " + table + " SELECT * FROM " + table;
            case "UPDATE" -> {
                String column = session.query(Sql.of("SHOW COLUMNS FROM " + table), row -> row.getString(1))
                        .get(0);
                yield "UPDATE " + table + " SET " + column + " = " + column;
            }
            case "DELETE" -> "DELETE FROM " + table;
            default -> "SELECT * FROM " + table;
        };
    }

    private static String account(Session session) throws SQLException {
        String account = session.query(Sql.of("SELECT CURRENT_USER()"), row -> row.getString(1))
                .get(0)
                .replace("'", "''");
        int at = account.lastIndexOf('@');
        return "'" + account.substring(0, at) + "'@'" + account.substring(at + 1) + "'";
    }
}
