package io.outboxee.internal.store.jdbc.schema;

import io.outboxee.internal.config.TableName;
import io.outboxee.internal.store.SchemaDefect;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * The parts of some DDL files that have not been applied to the tables.
 *
 * @param steps those not done, or not seen to be done because their table cannot be read
 * @param invalidIndexes those that are there by name, and must go before their step can run
 * @param grants what would make the tables readable
 */
record Gaps(List<SchemaStep> steps, List<String> invalidIndexes, List<SchemaDefect> grants) {

    static Gaps find(Database outbox, List<String> files) throws SQLException {
        List<SchemaStep> all = SchemaStep.read(files, outbox.dialect(), outbox.table());
        Gaps gaps = new Gaps(new ArrayList<>(all), new ArrayList<>(), new ArrayList<>());
        for (TableName name : SchemaStep.tablesOf(all)) {
            Database table = outbox.on(name);
            try {
                List<String> columns = table.inOwnTransaction(Gaps::columns);
                List<String> indexes =
                        table.inOwnTransaction(session -> session.dialect().names(session, Syntax.INDEXES));
                gaps.steps.removeIf(step -> step.table().equals(name) && step.isDone(columns, indexes));
                gaps.invalidIndexes.addAll(
                        table.inOwnTransaction(session -> session.dialect().names(session, Syntax.INVALID_INDEXES)));
            } catch (SQLException failure) {
                if (outbox.failedAs(Dialect.Failure.DENIED, failure)) {
                    gaps.grants.addAll(table.inOwnTransaction(Inspection::rights));
                } else if (!outbox.failedAs(Dialect.Failure.UNKNOWN_TABLE, failure)) {
                    throw failure;
                }
            }
        }
        return gaps;
    }

    boolean isInvalid(SchemaStep step) {
        return invalidIndexes.stream().anyMatch(step.name()::equalsIgnoreCase);
    }

    String asSql() {
        StringBuilder sql = new StringBuilder();
        if (!grants.isEmpty()) {
            grants.stream()
                    .map(SchemaDefect::remedy)
                    .distinct()
                    .forEach(grant -> sql.append(grant).append(";\n"));
            sql.append("-- Before that, unless it has been done:\n");
        }
        for (SchemaStep step : steps) {
            if (isInvalid(step)) {
                sql.append("-- This index is invalid: its build has failed, or has not finished.\n")
                        .append("DROP INDEX " + step.table().qualified(step.name()) + ";\n");
            }
            sql.append(step.sql()).append(";\n");
        }
        return sql.toString();
    }

    // A query finds the table by the server's own rules of case and search path, as later statements will.
    private static List<String> columns(Session session) throws SQLException {
        try (Statement statement = session.connection().createStatement();
                ResultSet none = statement.executeQuery("SELECT * FROM " + session.table() + " WHERE 1 = 0")) {
            ResultSetMetaData about = none.getMetaData();
            List<String> columns = new ArrayList<>();
            for (int i = 1; i <= about.getColumnCount(); i++) {
                columns.add(about.getColumnName(i));
            }
            return columns;
        }
    }
}
