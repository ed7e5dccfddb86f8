package io.outboxee.internal.store.jdbc.schema;

import io.outboxee.internal.config.TableName;
import io.outboxee.internal.store.jdbc.Session;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One statement of a DDL file. It makes a table, or adds one column or one index to it.
 *
 * @param name of what it adds
 */
record SchemaStep(String sql, TableName table, Kind kind, String name) {

    // A table's default name is firefly_eda_ and one word. The names of its indexes begin with that.
    private static final Pattern DEFAULT_NAME = Pattern.compile("firefly_eda_([a-z]+)(?:_(\\w+)_idx)?\\b");

    /** The steps of those files that the dialect's folder has, for the tables that belong with this outbox table. */
    static List<SchemaStep> read(List<String> files, Dialect dialect, TableName outbox) {
        List<SchemaStep> steps = files.stream()
                .map(file -> text(dialect.ddlFolder() + "/" + file).replaceAll("(?m)--.*$", ""))
                .flatMap(ddl -> Arrays.stream(ddl.split(";", -1)))
                .map(String::strip)
                .filter(statement -> !statement.isEmpty())
                .map(statement -> of(statement, dialect, outbox))
                .toList();
        if (steps.isEmpty()) {
            throw new IllegalStateException("The DDL folder " + dialect.ddlFolder() + " has none of " + files);
        }
        return steps;
    }

    static List<TableName> tablesOf(List<SchemaStep> steps) {
        return steps.stream().map(SchemaStep::table).distinct().toList();
    }

    /** Whether this step has been applied to an existing table that has these columns and indexes. */
    boolean isDone(List<String> columns, List<String> indexes) {
        return kind == Kind.TABLE
                || (kind == Kind.COLUMN ? columns : indexes).stream().anyMatch(name::equalsIgnoreCase);
    }

    /** Its statement, for the table where the session has found it. */
    String sqlFor(Session session) {
        return session.table().equals(table)
                ? sql
                : sql.replaceFirst(
                        "\\b" + Pattern.quote(table.toString()) + "\\b",
                        Matcher.quoteReplacement(session.table().toString()));
    }

    private static SchemaStep of(String statement, Dialect dialect, TableName outbox) {
        for (Kind kind : Kind.values()) {
            Matcher parts = kind.start.matcher(statement);
            if (parts.lookingAt()) {
                String sql = dialect.qualified(renamed(statement, outbox));
                return new SchemaStep(
                        sql, outbox.sibling(parts.group("table")), kind, renamed(parts.group("name"), outbox));
            }
        }
        throw new IllegalStateException("A migration may only add a table, a column or an index: " + statement);
    }

    private static String renamed(String text, TableName outbox) {
        return DEFAULT_NAME.matcher(text).replaceAll(name -> {
            TableName table = outbox.sibling(name.group(1));
            return name.group(2) == null ? table.toString() : table.index(name.group(2));
        });
    }

    private static String text(String file) {
        try (InputStream ddl = SchemaStep.class.getResourceAsStream("/io/outboxee/schema/" + file)) {
            return ddl == null ? "" : new String(ddl.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    enum Kind {
        TABLE("CREATE TABLE (?<name>firefly_eda_(?<table>[a-z]+))\\s"),
        COLUMN("ALTER TABLE firefly_eda_(?<table>[a-z]+) ADD (?<name>\\w+)"),
        INDEX("CREATE (?:UNIQUE |CLUSTERED )?INDEX (?<name>\\w+_idx)\\s+ON firefly_eda_(?<table>[a-z]+)\\s");

        private final Pattern start;

        Kind(String start) {
            this.start = Pattern.compile(start);
        }
    }
}
