package io.outboxee.internal.sql;

/** The part of the config that the SQL needs. */
public record StoreSettings(TableName table, String channel, ClaimStrategy claimStrategy, SchemaMode schema) {}
