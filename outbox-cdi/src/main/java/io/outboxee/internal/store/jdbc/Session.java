package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.config.TableName;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.Work;
import io.outboxee.internal.store.jdbc.connection.Loan;
import io.outboxee.internal.store.jdbc.connection.SqlFunction;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.store.jdbc.dialect.Feature;
import io.outboxee.internal.store.jdbc.dialect.Syntax;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements about one table, on one borrowed connection.
 *
 * @param subscription in the table of copies, the one whose rows are meant; else null
 */
public record Session(
        Loan loan,
        Dialect dialect,
        Locations locations,
        TableName table,
        @Nullable String subscription) {

    /** Well within SQL Server's 2,100 parameters, and its 5,000 locks before it locks the table. */
    private static final int IDS_PER_STATEMENT = 512;

    /** Returns the connection. It throws once the caller has stopped waiting, so that no statement is sent late. */
    public Connection connection() throws SQLException {
        return loan.connection();
    }

    /** Another table, in the same transaction. */
    public Session on(TableName other, @Nullable String ofSubscription) {
        return new Session(loan, dialect, locations, locate(other), ofSubscription);
    }

    /** Another table's name, as a statement must write it. */
    public TableName locate(TableName other) {
        return locations.of(other);
    }

    /** A query of the catalogue, which is given the table's whole name, its schema and its bare name. */
    public Sql about(Syntax query) {
        return dialect.sql(
                query, Sql.of("?", table.toString()), Sql.of("?", table.schema()), Sql.of("?", table.name()));
    }

    public boolean tableExists() throws SQLException {
        return execute(about(Syntax.TABLE_EXISTS));
    }

    /** For statements that must commit together even where each otherwise commits by itself. */
    public <T> T atomically(Work<T> work) throws SQLException {
        if (!dialect.has(Feature.ONE_WRITER)) {
            return work.run();
        }
        // Not through the driver, which takes the write lock again right after a commit.
        try (Statement control = connection().createStatement()) {
            control.execute("BEGIN IMMEDIATE");
            try {
                T result = work.run();
                control.execute("COMMIT");
                return result;
            } catch (SQLException | RuntimeException | Error failure) {
                rollBack(control, failure);
                throw failure;
            }
        }
    }

    private static void rollBack(Statement control, Throwable failure) {
        try {
            control.execute("ROLLBACK");
        } catch (SQLException alreadyEnded) {
            failure.addSuppressed(alreadyEnded);
        }
    }

    /** The table, as it is written to be read through an index. */
    public String through(Index index) {
        return index == Index.PRIMARY
                ? dialect.text(Syntax.BY_ID, table)
                : dialect.text(Syntax.BY_INDEX, table, nameOf(index));
    }

    /** The same for a claim, which must not stray from its range of that index. */
    public String through(Index index, Syntax claimHints) {
        String seek = index == Index.PRIMARY ? "" : dialect.text(Syntax.INDEX_HINT, nameOf(index));
        return dialect.text(claimHints, through(index), table, seek);
    }

    private String nameOf(Index index) {
        return table.index(index.name().toLowerCase(Locale.ROOT));
    }

    /** A FROM and a WHERE, for rows that an index finds. The condition may go on with a GROUP BY or an ORDER BY. */
    public Sql from(Index index, String condition, @Nullable Object... arguments) {
        return from(through(index), Sql.of(condition, arguments));
    }

    /** The same, for the table with hints of the caller's. Every read of rows by anything but their id passes here. */
    public Sql from(String hintedTable, Sql condition) {
        return subscription == null
                ? Sql.of("FROM " + hintedTable + " WHERE ?", condition)
                : Sql.of("FROM " + hintedTable + " WHERE subscription = ? AND ?", subscription, condition);
    }

    /** The same for pending rows, by their {@code claimed_until}. */
    public Sql fromPending(String condition, @Nullable Object... arguments) {
        return from(Index.CLAIM, dialect.hasStatus(Status.PENDING) + " AND " + condition, arguments);
    }

    /** The same for the rows that have a status and a key, which is given as an expression. */
    public Sql fromKey(Sql key, Status status, String rest) {
        return from(Index.KEY, "partition_key = ? AND " + dialect.text(Syntax.KEY_HAS_STATUS, status) + rest, key);
    }

    public <T> List<T> query(Sql sql, RowReader<T> reader) throws SQLException {
        return run(sql, statement -> {
            try (ResultSet rows = statement.executeQuery()) {
                List<T> all = new ArrayList<>();
                while (rows.next()) {
                    all.add(reader.read(rows));
                }
                return all;
            }
        });
    }

    /** The first column of each row. */
    public List<Long> numbers(Sql sql) throws SQLException {
        return query(sql, row -> row.getLong(1));
    }

    public int update(Sql sql) throws SQLException {
        return run(sql, PreparedStatement::executeUpdate);
    }

    /** Runs the statements in order, in few round trips where the driver can, and counts the rows that they change. */
    public int updateAll(List<Sql> statements) throws SQLException {
        int changed = 0;
        for (int from = 0, to = 1; from < statements.size(); from = to++) {
            String text = statements.get(from).text();
            while (dialect.has(Feature.PIPELINED_BATCHES)
                    && to < statements.size()
                    && statements.get(to).text().equals(text)) {
                to++;
            }
            changed += to - from == 1
                    ? update(statements.get(from))
                    : IntStream.of(batch(statements.subList(from, to))).sum();
        }
        return changed;
    }

    /** Statements that differ only in their values, as one JDBC batch. */
    int[] batch(List<Sql> statements) throws SQLException {
        return run(statements.get(0), statement -> {
            statement.addBatch();
            for (Sql each : statements.subList(1, statements.size())) {
                bind(statement, each.values());
                statement.addBatch();
            }
            return statement.executeBatch();
        });
    }

    /** Tells whether the statement returned a row or changed one. */
    public boolean execute(Sql sql) throws SQLException {
        return run(
                sql,
                statement -> statement.execute() ? statement.getResultSet().next() : statement.getUpdateCount() > 0);
    }

    /** Commits, and redacts a failure, because a deferred constraint or trigger may quote its row here. */
    void commit() throws SQLException {
        try {
            loan.commit();
        } catch (SQLException failure) {
            throw Redaction.of(failure, dialect);
        }
    }

    private <T> T run(Sql sql, SqlFunction<PreparedStatement, T> execution) throws SQLException {
        try (PreparedStatement statement = connection().prepareStatement(sql.text())) {
            bind(statement, sql.values());
            return execution.run(statement);
        } catch (SQLException failure) {
            throw Redaction.of(failure, dialect);
        }
    }

    /** Runs a query for each piece of a list of ids. The function is given the condition for its piece. */
    public <T> List<T> queryByIds(List<Long> ids, Function<Sql, Sql> query, RowReader<T> reader) throws SQLException {
        List<T> all = new ArrayList<>();
        for (List<Long> piece : Sql.chunks(ids, IDS_PER_STATEMENT)) {
            all.addAll(query(query.apply(dialect.in("id", piece)), reader));
        }
        return all;
    }

    /** Changes those of the rows that meet a condition, and counts them. */
    public int updateByIds(List<Long> ids, Sql assignments, Sql condition) throws SQLException {
        return updateAll(updatesByIds(ids, assignments, condition));
    }

    public List<Sql> updatesByIds(List<Long> ids, Sql assignments, Sql condition) {
        return Sql.chunks(ids, IDS_PER_STATEMENT).stream()
                .map(piece -> updateWhere(dialect.in("id", piece), assignments, condition))
                .toList();
    }

    /** Deletes those of the rows that meet a condition, and counts them. */
    public int deleteByIds(List<Long> ids, Sql condition) throws SQLException {
        return updateAll(deletesByIds(ids, condition));
    }

    public List<Sql> deletesByIds(List<Long> ids, Sql condition) {
        String delete = dialect.text(Syntax.DELETE_BY_ID, table) + " WHERE ? AND ?";
        return Sql.chunks(ids, IDS_PER_STATEMENT).stream()
                .map(piece -> Sql.of(delete, dialect.in("id", piece), filter(condition)))
                .toList();
    }

    public Sql updateWhere(Sql byId, Sql assignments, Sql condition) {
        Sql update = dialect.sql(Syntax.UPDATE_BY_ID, through(Index.PRIMARY), assignments);
        return Sql.of("? WHERE ? AND ?", update, byId, filter(condition));
    }

    public Sql selectWhere(Sql byId, String columns, Sql condition) {
        String hinted = dialect.text(Syntax.SEEKING, through(Index.PRIMARY));
        return Sql.of("SELECT " + columns + " FROM " + hinted + " WHERE ? AND ?", byId, filter(condition));
    }

    /** Hides a condition from the planner, which with stale statistics would rather scan a status index than seek. */
    public static Sql filter(Sql condition) {
        return Sql.of("CASE WHEN ? THEN 1 ELSE 0 END = 1", condition);
    }

    private void bind(PreparedStatement statement, List<? extends @Nullable Object> values) throws SQLException {
        int index = 0;
        for (Object value : values) {
            index++;
            if (value != null && !(value instanceof String)) {
                statement.setObject(index, value);
            } else if (dialect.has(Feature.NATIONAL_TEXT)) {
                statement.setNString(index, (String) value);
            } else {
                statement.setString(index, (String) value);
            }
        }
    }

    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }
}
