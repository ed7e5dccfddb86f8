package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.store.jdbc.dialect.Dialect;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes the values out of a database's error. A server that refuses a row may quote it, and the exception goes on to the
 * application, the log and the health check, which needs no login.
 */
final class Redaction {

    // These match whole phrases of the servers' messages, so that part of a quoted value is not taken for a name.
    private static final Pattern BEFORE_NAME = Pattern.compile("(?:violates [a-z -]+ constraint \""
            + "|^ERROR: null value in column \""
            + "|^Check constraint (?:'|violation: \")"
            + "|CONSTRAINT `"
            + "|' for key '"
            + "| for column (?:'|`\\w+`\\.`\\w+`\\.`)(?=\\w+. at row \\d+$)"
            + "|^The \\w+ statement conflicted with the [A-Z ]+ constraint \""
            + "|^Violation of [A-Z ]+ constraint ')([\\w.$]{1,128})");

    private Redaction() {}

    /** Keeps the state and the code, by which {@link Dialect#classify} knows a failure. */
    static SQLException of(SQLException thrown, Dialect dialect) {
        // PostgreSQL's driver puts the statement, payload and all, into a batch's own message.
        SQLException failure = thrown instanceof BatchUpdateException
                ? Objects.requireNonNullElse(thrown.getNextException(), thrown)
                : thrown;
        String message = String.valueOf(failure.getMessage());
        String firstLine = message.lines().findFirst().orElse("");
        if (dialect.mayQuoteValues(failure)) {
            Matcher name = BEFORE_NAME.matcher(firstLine);
            return withMessage(
                    failure,
                    "The database refused a row" + (name.find() ? " because of " + name.group(1) : "") + " (SQL state "
                            + failure.getSQLState() + ", code " + failure.getErrorCode()
                            + "). Its own message is left out, as it may quote the payload");
        }
        // Further lines hold details, such as the row or the parameters. A lost connection has none, and needs its
        // cause.
        return firstLine.equals(message)
                        || String.valueOf(failure.getSQLState()).startsWith("08")
                ? failure
                : withMessage(failure, firstLine);
    }

    private static SQLException withMessage(SQLException failure, String message) {
        SQLException plain = new SQLException(message, failure.getSQLState(), failure.getErrorCode());
        plain.setStackTrace(failure.getStackTrace());
        return plain;
    }
}
