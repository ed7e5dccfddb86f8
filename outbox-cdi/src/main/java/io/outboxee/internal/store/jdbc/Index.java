package io.outboxee.internal.store.jdbc;

import io.outboxee.internal.config.TableName;

/** The indexes of a table of events. {@link TableName#index} names all but the primary key. */
public enum Index {
    PRIMARY,
    /** By status and {@code claimed_until}. */
    CLAIM,
    /** By key, status and id. */
    KEY,
    /** In the table of copies, by key, status and outbox id. */
    TURN,
    /** In the outbox, the rows that LaraFly has written or acknowledged. */
    FOREIGN,
    /** By key and {@code claimed_by}. */
    LEASE,
    /** By event id. */
    EVENT,
    /** In the table of copies, by outbox id. */
    OUTBOX
}
