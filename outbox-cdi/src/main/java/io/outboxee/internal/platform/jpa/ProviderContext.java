package io.outboxee.internal.platform.jpa;

import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A provider's persistence context. Two are equal if they stand for the same one. */
public interface ProviderContext {

    /** Whether a flush writes this entity's changes, or its removal. */
    boolean holds(Object entity);

    /** All that it {@linkplain #holds holds}. */
    Stream<?> entities();

    /** Whether it has joined a JTA transaction, whose commit will flush it. */
    boolean flushesAtCommit();

    /** The JDBC connection that it keeps open in its transaction, if its persistence unit's name passes the test. */
    Optional<Object> openConnection(Predicate<String> unit);
}
