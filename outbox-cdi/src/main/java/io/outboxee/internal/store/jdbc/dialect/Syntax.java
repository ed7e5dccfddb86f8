package io.outboxee.internal.store.jdbc.dialect;

import io.outboxee.internal.store.jdbc.UtcText;

/**
 * The pieces of SQL that databases write differently, each with its standard form. {@code {0}} and so on stand for the
 * parts that {@link Dialect#sql} is given.
 */
public enum Syntax {
    /** The first {0} rows, with the columns {1}, of {2}: a FROM, a WHERE and perhaps an ORDER BY. */
    FIRST_ROWS("SELECT {1} {2} FETCH FIRST {0} ROWS ONLY"),
    /** Table {0}, read through its index {1}. */
    BY_INDEX("{0}"),
    /** Table {0}, read through its primary key. */
    BY_ID("{0}"),
    /** Table {0}, in a query that names its rows by their primary key. */
    SEEKING("{0}"),
    /** The start of an UPDATE that names rows of table {0} by their primary key, with the assignments {1}. */
    UPDATE_BY_ID("UPDATE {0} SET {1}"),
    /** The start of a DELETE that names rows of table {0} by their primary key. */
    DELETE_BY_ID("DELETE FROM {0}"),
    /** Where all hints stand in one list, the entry that names index {0}. */
    INDEX_HINT(""),
    /** Table {0}, as a claim reads it without locking. {1} is the table without hints, and {2} its {@link #INDEX_HINT}. */
    CLAIM_UNLOCKED("{0}"),
    /** The same when it locks rows and passes over those that others have locked. */
    CLAIM_LOCKING("{0}"),

    /** That the status is {0}, written so that the claim index serves. */
    HAS_STATUS("status = '{0}'"),
    /** The same for the key index. */
    KEY_HAS_STATUS("status = '{0}'"),
    /** That the status is FAILED or PENDING, as one range of the key index. Only needed with {@link Feature#ARRAYS}. */
    KEY_IS_UNFINISHED("status BETWEEN 'FAILED' AND 'PENDING'"),
    /** The order of one key's rows of one status by the columns {0}, written so that the server takes it from the key index. */
    KEY_ORDER("partition_key, status, {0}"),

    /** That a row is pending as LaraFly wrote it, and has an id up to {0}, written so that the foreign index serves. */
    NOT_ADOPTED("status = 'PENDING' AND settled_at IS NULL AND event_id IS NULL AND id <= {0}"),

    /** That a row was published by somebody who does not know our columns, and has an id above {0}, likewise. */
    FINISHED_ELSEWHERE(
            "status = 'PUBLISHED' AND settled_at IS NULL AND id > {0} AND (event_id IS NULL OR event_id IS NOT NULL)"),
    /** What ends a query for the leases on some keys, so that it reads the lease index and not each key's rows. */
    LEASE_ORDER(""),
    /** The order of pending rows by {@code claimed_until}, then id, likewise. */
    DUE_ORDER("status, claimed_until, id"),
    /** The order of rows of one status that have no {@code claimed_until}, likewise. */
    FRESH_ORDER("status, claimed_until, id"),

    /** Text {0} as a time. */
    TEXT_AS_TIME("CAST({0} AS TIMESTAMP)"),
    /** Time {0} as text, in the form of {@link UtcText}. */
    TIME_AS_TEXT("CAST({0} AS VARCHAR(30))"),
    /** Column {0}, one of LaraFly's timestamps, as near to UTC as the server can tell. */
    IN_UTC("{0}"),
    /** Text {0} as a value for a JSON column. */
    TEXT_AS_JSON("{0}"),
    /** A column of JSON, in a form that LIKE takes. */
    JSON_AS_TEXT("{0}"),
    /** The first {1} characters of column {0}. */
    FIRST_CHARACTERS("SUBSTRING({0} FROM 1 FOR {1})"),
    /** A row's payload, as it was written. */
    PAYLOAD("payload"),

    PAYLOAD_SIZE("CHAR_LENGTH(payload)"),

    /**
     * Adds subscriber {1}, key {2} and the other values {3} to inbox {0}. If the pair is there it must leave the caller's
     * transaction usable, and change no row, return no row, or fail as {@link Dialect.Failure#DUPLICATE}.
     */
    INSERT_ONCE("INSERT INTO {0} " + Syntax.INBOX_COLUMNS + " VALUES ({1}, {2}, {3})"),
    /**
     * The same for the rows {1}. It returns the ids that it added, given {@link Feature#UPDATE_RETURNING}, and else adds
     * all or fails as a duplicate.
     */
    INSERT_ALL_ONCE("INSERT INTO {0} " + Syntax.INBOX_COLUMNS + " {1}"),
    /**
     * In place of both, where there is one. It moves each entry that is there to later than the time {2}, and counts it twice.
     */
    INSERT_OR_RENEW(""),
    /** Query {0}, so that it also sees what an insert has just met, however old the transaction's snapshot is. */
    LATEST_COMMITTED("{0}"),
    /** A query that returns a row if there is a table {0}, which is {2} in the schema {1} or, if that is null, the usual one. */
    TABLE_EXISTS(
            "SELECT 1 FROM information_schema.tables WHERE UPPER(table_name) = UPPER({2}) AND UPPER(table_schema) = UPPER(COALESCE({1}, CURRENT_SCHEMA))"),
    /** For the same parts, the schema in which the session finds that table: as it is, and as SQL must write it. */
    LOCATE("SELECT table_schema, '\"' || REPLACE(table_schema, '\"', '\"\"') || '\"' FROM information_schema.tables"
            + " WHERE UPPER(table_name) = UPPER({2}) AND UPPER(table_schema) = UPPER(COALESCE({1}, CURRENT_SCHEMA))"),

    /** For the same parts, a query that returns a row if the column {@code payload} keeps decimals as doubles. */
    PAYLOAD_ROUNDS(""),

    /** For the same parts, a query that returns a row if the table has ever given out an id. */
    HAS_GIVEN_IDS(""),
    /** For the same parts, the names of the table's indexes that queries can use. */
    INDEXES("SELECT index_name FROM information_schema.indexes"
            + " WHERE UPPER(table_name) = UPPER({2}) AND UPPER(table_schema) = UPPER(COALESCE({1}, CURRENT_SCHEMA))"),
    /** Likewise, those that a failed build has left behind. */
    INVALID_INDEXES(""),
    /** Where {@link #BEGIN} sets no such limit, a query for how long the session's DDL waits for a lock. */
    LOCK_WAIT(""),
    /** Sets that limit to {0}, in its own unit. */
    SET_LOCK_WAIT(""),
    /** Two seconds, in that unit. */
    SHORT_LOCK_WAIT(""),
    /** Query {0}, on a server that can, changed to pass over the rows that others have locked. */
    UNLESS_LOCKED(""),
    /** On a server that can, lets the next transaction see what others have not committed. */
    DIRTY_READS(""),
    /** Puts this one transaction at READ COMMITTED. Without it, the connection's level is set and put back. */
    BEGIN("");

    public static final String INBOX_COLUMNS =
            "(subscriber, event_id, processed_at, identity_hash, fingerprint, outbox_id, shared_id)";

    final String standard;

    Syntax(String standard) {
        this.standard = standard;
    }
}
