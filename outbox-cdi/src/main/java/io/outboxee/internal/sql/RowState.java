package io.outboxee.internal.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** All that an operator can learn of a row. */
public record RowState(
        StoredRow stored,
        Status status,
        @Nullable String error,
        @Nullable Instant settledAt,
        @Nullable String claimedBy,
        @Nullable Instant claimedUntil) {

    // LaraFly does not shorten its errors.
    private static final int MAX_ERROR = 10_000;

    /** Rows of any other status are none of ours. */
    static final Sql HAS_KNOWN_STATUS = Sql.of("status IN ('PENDING', 'PUBLISHED', 'FAILED')");

    static String columns(Dialect dialect) {
        return StoredRow.columns(dialect) + ", status AS state, " + dialect.firstCharacters("error_message", MAX_ERROR)
                + " AS failure, " + dialect.timeAsText(dialect.settledAt()) + " AS settled, claimed_by, "
                + dialect.timeAsText("claimed_until") + " AS due";
    }

    static RowState read(ResultSet row) throws SQLException {
        StoredRow stored = StoredRow.read(row, false);
        Status status = Status.valueOf(row.getString("state").strip().toUpperCase(Locale.ROOT));
        return new RowState(
                stored,
                status,
                row.getString("failure"),
                status == Status.PENDING ? null : UtcText.parse(row.getString("settled")),
                row.getString("claimed_by"),
                UtcText.parse(row.getString("due")));
    }

    public long id() {
        return stored.id();
    }

    @Override
    public String toString() {
        return stored.toString();
    }
}
