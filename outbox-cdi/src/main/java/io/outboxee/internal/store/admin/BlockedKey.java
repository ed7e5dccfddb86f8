package io.outboxee.internal.store.admin;

import io.outboxee.internal.row.RowRef;

/** A key, how many rows wait on it, and the failed row that they wait for. */
public record BlockedKey(String key, long waiting, RowRef blocker) {}
