package io.outboxee.internal.store.jdbc.schema;

import io.outboxee.internal.config.SchemaMode;
import io.outboxee.internal.log.LogText;
import io.outboxee.internal.store.SchemaMismatch;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Brings the tables of some DDL files up to date. It compares the files with the tables themselves and keeps no history,
 * so it takes over from LaraFly's migrations, from Flyway, or from a node that died half-way.
 */
public final class Schema {

    /** A database that LaraFly does not know has the outbox and the inbox in the first file alone. */
    public static final List<String> FILES = List.of(
            "V1__tables.sql",
            "V1__outbox.sql",
            "V2__leases.sql",
            "V3__keys_and_inbox.sql",
            "V3_1__covering_indexes.sql",
            "V4__subscriptions.sql",
            "V5__identity.sql");

    private static final System.Logger LOG = System.getLogger(Schema.class.getName());

    // Indexing a large adopted table takes its time.
    private static final Duration LONGEST_STEP = Duration.ofHours(1);

    private final Database database;
    private final List<String> files;

    /** Uses those of the files that the database's folder has. Tables are named after that of {@code database}. */
    public Schema(Database database, List<String> files) {
        this.database = database;
        this.files = files;
    }

    /** Throws {@link SchemaMismatch} if the tables are incomplete, and it may not complete them. */
    public void prepare(SchemaMode mode) throws SQLException {
        switch (mode) {
            case MIGRATE -> migrate();
            case VALIDATE -> validate();
            case NONE -> {}
        }
    }

    private void migrate() throws SQLException {
        Gaps gaps = Gaps.find(database, files);
        List<SchemaStep> applied = new ArrayList<>();
        for (SchemaStep step : gaps.steps()) {
            try {
                apply(step);
                applied.add(step);
            } catch (SQLException failure) {
                // Events are still delivered without that index, though slowly, and the inspection reports it.
                boolean denied = database.failedAs(Dialect.Failure.DENIED, failure);
                if (denied && gaps.isInvalid(step)) {
                    continue;
                }
                // Nodes that start together race for each step. Whoever loses finds it done.
                Gaps left = Gaps.find(database, files);
                if (left.steps().contains(step)) {
                    if (denied || !left.grants().isEmpty()) {
                        throw mismatch("The data source's user lacks rights", left);
                    }
                    throw new SQLException(
                            "Could not run " + LogText.quote(step.sql()), failure.getSQLState(), failure);
                }
            }
        }
        if (!applied.isEmpty()) {
            LOG.log(Level.INFO, "The outbox's tables " + SchemaStep.tablesOf(applied) + " are now up to date");
        }
    }

    private void validate() throws SQLException {
        Gaps gaps = Gaps.find(database, files);
        if (!gaps.steps().isEmpty()) {
            throw mismatch("firefly.eda.database.schema is validate", gaps);
        }
    }

    private SchemaMismatch mismatch(String why, Gaps gaps) throws SQLException {
        return new SchemaMismatch(why + ", and the outbox tables on " + database.server()
                + " are incomplete or cannot be read. Run this SQL:\n" + gaps.asSql());
    }

    private void apply(SchemaStep step) throws SQLException {
        Database table = database.on(step.table()).allowing(LONGEST_STEP);
        if (step.kind() == SchemaStep.Kind.INDEX) {
            database.dialect().buildIndex(table, step.name(), step::sqlFor);
        } else {
            table.onceInOwnTransaction(session -> session.dialect().runDdl(session, step.sqlFor(session)));
        }
    }
}
