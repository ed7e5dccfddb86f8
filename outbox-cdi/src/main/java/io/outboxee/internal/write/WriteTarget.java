package io.outboxee.internal.write;

import io.outboxee.internal.store.StoreWriter;
import java.time.Clock;
import java.util.List;

/** What the write path needs of the running outbox. */
public interface WriteTarget {
    Transactions transactions();

    /** The JTA status of this thread's transaction, corrected where the server hides a rollback. */
    int transactionStatus();

    /** Whether this thread may publish with no transaction, so that each event commits by itself. */
    boolean allowsNoTransaction();

    JpaState jpa();

    /** By JNDI name; blank for the main one. Throws {@link IllegalArgumentException} for one that is not configured. */
    StoreWriter storage(String connection);

    /** One for each connection, the main one first. */
    List<StoreWriter> storages();

    /** The one by which delayed events come due. */
    Clock clock();
}
