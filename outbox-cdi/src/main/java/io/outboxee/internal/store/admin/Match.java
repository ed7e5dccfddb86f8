package io.outboxee.internal.store.admin;

import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An event that a search has found, under its outbox id.
 *
 * @param status null if it has not been read
 * @param rows the outbox row or the copies that matched; at least one
 */
public record Match(long id, @Nullable Status status, List<RowRef> rows) {

    public Match withStatus(Status known) {
        return new Match(id, known, rows);
    }
}
