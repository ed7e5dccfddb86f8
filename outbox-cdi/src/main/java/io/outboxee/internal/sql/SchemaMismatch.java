package io.outboxee.internal.sql;

/** Validation found the tables incomplete. The message holds the SQL that completes them. */
public final class SchemaMismatch extends RuntimeException {

    private static final long serialVersionUID = 1L;

    SchemaMismatch(String message) {
        super(message);
    }
}
