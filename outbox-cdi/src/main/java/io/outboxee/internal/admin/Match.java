package io.outboxee.internal.admin;

import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.Status;
import java.util.List;

/**
 * An event that a search has found, under its outbox id.
 *
 * @param status the worst among its rows
 * @param rows the outbox row or the copies that matched; at least one
 */
public record Match(long id, Status status, List<RowRef> rows) {}
