package io.outboxee.internal.store;

import io.outboxee.internal.model.StoreDescription;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A store that keeps its rows for operators. Each call commits by itself, apart from any transaction of the caller's. */
public interface SearchableStore extends Store {

    StoreDescription describe() throws SQLException;

    Counts counts();

    Search search();

    CopySearch copies();

    /** For a subscription's copies, or with null for the outbox. */
    Repair repair(@Nullable String subscription);

    Purge purge();
}
