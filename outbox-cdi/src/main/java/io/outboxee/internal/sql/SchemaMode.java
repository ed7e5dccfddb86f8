package io.outboxee.internal.sql;

/** What is done about the tables at start. */
public enum SchemaMode {
    MIGRATE,
    VALIDATE,
    NONE
}
