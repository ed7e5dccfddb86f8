package io.outboxee.internal.store.jdbc.dialect;

/** What only some databases can do, or need. Standard SQL has none of these. */
public enum Feature {
    /** An {@code UPDATE} can end in {@code RETURNING}. */
    UPDATE_RETURNING,
    /** A list can be bound as one array, for {@code = ANY} and for {@code unnest} with {@code LATERAL}. */
    ARRAYS,
    /** One {@code INSERT} of several rows is faster than a batch, and gives them ids in their order. */
    MULTI_ROW_INSERT,
    /**
     * One plain query reads many keys sooner than a branch for each. It must read a snapshot, or a row that fails
     * meanwhile could be seen neither as pending nor as failed.
     */
    READS_KEYS_TOGETHER,
    /** A JDBC batch of one statement takes one round trip, and still counts the rows that it changes. */
    PIPELINED_BATCHES,
    /** The branches of a {@code UNION ALL} can each lock their first rows. */
    LOCKS_IN_SUBQUERIES,
    /** A {@code DELETE} that searches an index locks only the rows that it deletes. */
    LOCKS_NO_GAPS,
    /** The claim index holds pending rows alone. The others are found in id order by their status. */
    PARTIAL_CLAIM_INDEX,
    /** Text is bound with {@code setNString}, as the driver can be set to send any other in a narrow character set. */
    NATIONAL_TEXT,
    /** A statement that meets a duplicate key can end the whole transaction, so the inbox adds its entries one by one. */
    DUPLICATE_ENDS_TRANSACTION,
    /** Only an error ends a transaction early, and every later statement of it then fails. */
    ENDED_TRANSACTION_FAILS,
    /** The database runs in this process and has one writer. Each of our statements commits by itself. */
    ONE_WRITER
}
