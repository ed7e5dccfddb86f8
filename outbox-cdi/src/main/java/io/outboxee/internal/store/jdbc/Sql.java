package io.outboxee.internal.store.jdbc;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement, or part of one, together with the values of its parameters. */
public record Sql(String text, List<@Nullable Object> values) {

    /** Each {@code ?} takes one argument: a value to bind, or another {@code Sql} to splice in. */
    public static Sql of(String template, @Nullable Object... arguments) {
        StringBuilder text = new StringBuilder();
        List<@Nullable Object> values = new ArrayList<>();
        int from = 0;
        for (Object argument : arguments) {
            int mark = template.indexOf('?', from);
            text.append(template, from, mark);
            if (argument instanceof Sql part) {
                text.append(part.text);
                values.addAll(part.values);
            } else {
                text.append('?');
                values.add(argument);
            }
            from = mark + 1;
        }
        return new Sql(text.append(template, from, template.length()).toString(), values);
    }

    /** Each {@code {n}} takes that part: another {@code Sql} to splice in, or text. */
    public static Sql format(String template, Object... parts) {
        StringBuilder text = new StringBuilder();
        List<@Nullable Object> values = new ArrayList<>();
        int from = 0;
        for (int mark = template.indexOf('{'); mark >= 0; mark = template.indexOf('{', from)) {
            Object part = parts[template.charAt(mark + 1) - '0'];
            text.append(template, from, mark);
            if (part instanceof Sql sql) {
                text.append(sql.text);
                values.addAll(sql.values);
            } else {
                text.append(part);
            }
            from = mark + "{0}".length();
        }
        return new Sql(text.append(template, from, template.length()).toString(), values);
    }

    public static Sql join(String separator, List<Sql> parts) {
        return of(String.join(separator, Collections.nCopies(parts.size(), "?")), parts.toArray());
    }

    /** The pattern for {@code LIKE ... ESCAPE '!'} that finds this very text anywhere. */
    public static String containing(String text) {
        // SQL Server takes a bracket for a wildcard too.
        return "%" + text.replaceAll("[!%_\\[]", "!$0") + "%";
    }

    /** Cuts a list into pieces that keep a statement within every database's limits. */
    public static <T> List<List<T>> chunks(List<T> all, int size) {
        List<List<T>> chunks = new ArrayList<>();
        for (int from = 0; from < all.size(); from += size) {
            chunks.add(all.subList(from, Math.min(all.size(), from + size)));
        }
        return chunks;
    }
}
