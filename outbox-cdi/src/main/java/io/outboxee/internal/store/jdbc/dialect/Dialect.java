package io.outboxee.internal.store.jdbc.dialect;

import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.SchemaMismatch;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Server;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.UtcText;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Standard SQL, for a server that we do not know. A new database is a subclass, a line in {@link #of} and a folder of
 * DDL. It gives as data the {@link Syntax} that differs and its {@link Feature}s, and may override the methods
 * that are not final.
 */
public class Dialect {

    private static final System.Logger LOG = System.getLogger(Dialect.class.getName());
    private static final String SUPPORTED =
            "PostgreSQL, MySQL, MariaDB, SQL Server and SQLite, and H2 for trying it out";

    // The classes of SQL state that tell of connections, transactions, names, rights and resources, and never of a
    // value.
    private static final Pattern WITHOUT_VALUES = Pattern.compile("(08|0A|25|28|3D|3F|40|42|5[3-8]|70|90|HY|S[01]).*");

    private final String ddlFolder;
    private final ClaimStrategy bestStrategy;
    private final Set<Feature> features;
    private final Map<Syntax, String> syntax;

    /** The folder is under {@code io/outboxee/schema}. Every server can also run {@code optimistic-lease}. */
    Dialect(String ddlFolder, ClaimStrategy bestStrategy, Set<Feature> features, Map<Syntax, String> syntax) {
        this.ddlFolder = ddlFolder;
        this.bestStrategy = bestStrategy;
        this.features = features;
        this.syntax = syntax;
    }

    public static Dialect of(Server server, Connection connection) throws SQLException {
        return switch (server.driver()) {
            case "pgsql" -> new PostgreSqlDialect();
            case "mysql" -> new MySqlDialect(server.isAtLeast(8, 0, 1), false);
            case "mariadb" -> MySqlDialect.ofMariaDb(server.isAtLeast(10, 6, 0), connection);
            case "sqlsrv" -> SqlServerDialect.behind(connection);
            case "sqlite" -> new SqliteDialect();
            case "h2" -> standard();
            case "oracle", "apache derby" ->
                throw new SchemaMismatch("The outbox cannot run on " + server.product()
                        + ", which its SQL does not fit. It supports " + SUPPORTED);
            default -> {
                LOG.log(
                        Level.WARNING,
                        "The outbox has never been run on " + server.product()
                                + ", and tries standard SQL. It supports " + SUPPORTED);
                yield standard();
            }
        };
    }

    private static Dialect standard() {
        return new Dialect("standard", ClaimStrategy.OPTIMISTIC_LEASE, Set.of(), Map.of());
    }

    public Failure classify(SQLException failure) {
        String state = String.valueOf(failure.getSQLState());
        if (state.startsWith("42")) {
            return state.equals("42501") ? Failure.DENIED : Failure.UNKNOWN_TABLE;
        }
        if (state.startsWith("22")) {
            return Failure.BAD_TEXT;
        }
        return switch (state) {
            case "40001" -> Failure.CONFLICT;
            case "23505" -> Failure.DUPLICATE;
            // A CHECK on H2 and on PostgreSQL, and the latter's limits on a value's size and depth.
            case "23513", "23514", "54000", "54001" -> Failure.BAD_TEXT;
            default -> Failure.OTHER;
        };
    }

    /** Whether even the first line of its message may hold part of a row. A trigger can make up a state of its own. */
    public boolean mayQuoteValues(SQLException failure) {
        String state = failure.getSQLState();
        return state != null && !WITHOUT_VALUES.matcher(state).matches();
    }

    /** The names that a query of the catalogue gives for the session's table, or none if this database lacks the query. */
    public final List<String> names(Session session, Syntax query) throws SQLException {
        return lacks(query) ? List.of() : session.query(session.about(query), row -> row.getString(1));
    }

    /** Builds an index that is missing or invalid. The function gives its statement. */
    public void buildIndex(Database table, String name, Function<Session, String> ddl) throws SQLException {
        table.onceInOwnTransaction(session -> runDdl(session, ddl.apply(session)));
    }

    public TableChecks checks() {
        return TableChecks.NONE;
    }

    /** Adapts a DDL statement whose table may be written as {@code schema.name}. */
    public String qualified(String ddl) {
        return ddl;
    }

    /** Gives up soon if the table is in use: while DDL waits for its lock, every writer waits behind it. */
    public final String runDdl(Session session, String ddl) throws SQLException {
        try (Statement statement = session.connection().createStatement()) {
            if (lacks(Syntax.LOCK_WAIT)) {
                statement.execute(ddl);
                return ddl;
            }
            long before = session.numbers(sql(Syntax.LOCK_WAIT)).get(0);
            statement.execute(text(Syntax.SET_LOCK_WAIT, text(Syntax.SHORT_LOCK_WAIT)));
            try {
                statement.execute(ddl);
                return ddl;
            } finally {
                statement.execute(text(Syntax.SET_LOCK_WAIT, before));
            }
        }
    }

    public final String ddlFolder() {
        return ddlFolder;
    }

    public final ClaimStrategy bestStrategy() {
        return bestStrategy;
    }

    public final boolean has(Feature feature) {
        return features.contains(feature);
    }

    public final boolean lacks(Syntax piece) {
        return syntax.getOrDefault(piece, piece.standard).isEmpty();
    }

    /** Each part is an {@link Sql}, or else is written out as it is, and so must never be a user's text. */
    public final Sql sql(Syntax piece, Object... parts) {
        return Sql.format(syntax.getOrDefault(piece, piece.standard), parts);
    }

    public final String text(Syntax piece, Object... parts) {
        return sql(piece, parts).text();
    }

    public final Sql first(int limit, String columns, Sql fromWhereOrder) {
        return sql(Syntax.FIRST_ROWS, Sql.of("?", limit), columns, fromWhereOrder);
    }

    public final String hasStatus(Status status) {
        return text(Syntax.HAS_STATUS, status);
    }

    public final Sql time(@Nullable Instant instant) {
        return sql(Syntax.TEXT_AS_TIME, Sql.of("?", instant == null ? null : UtcText.format(instant)));
    }

    public final String timeAsText(String expression) {
        return text(Syntax.TIME_AS_TEXT, expression);
    }

    /** Without arrays the list is padded to few different lengths, so that statement caches stay small. */
    public final Sql in(String column, List<?> values) {
        if (has(Feature.ARRAYS)) {
            Object array = values.get(0) instanceof Long ? values.toArray(Long[]::new) : values.toArray(String[]::new);
            return Sql.of(column + " = ANY (?)", array);
        }
        int size = values.size() <= 4 ? values.size() : (values.size() + 15) / 16 * 16;
        List<@Nullable Object> padded = new ArrayList<>(values);
        while (padded.size() < size) {
            padded.add(values.get(0));
        }
        return new Sql(column + " IN (?" + ",?".repeat(size - 1) + ")", padded);
    }

    /** The failures that we can do something about. */
    public enum Failure {
        /** The statement lost a race for locks, and its transaction may simply run again. */
        CONFLICT,
        UNKNOWN_TABLE,
        /** A right is missing. MySQL says so of a table that does not exist, too. */
        DENIED,
        /** A column refused a value. */
        BAD_TEXT,
        DUPLICATE,
        OTHER
    }
}
