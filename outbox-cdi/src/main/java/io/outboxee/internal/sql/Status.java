package io.outboxee.internal.sql;

/** The values of the {@code status} column. */
public enum Status {
    PENDING,
    PUBLISHED,
    FAILED
}
