package io.outboxee.internal.admin;

import io.outboxee.internal.row.RowState;
import java.util.Map;

/**
 * Failed rows of one {@link ErrorCause#group()}.
 *
 * @param messages how many of the rows have each message
 */
public record ErrorGroup(ErrorCause shared, RowState newest, Map<ErrorCause, Long> messages) {

    public long count() {
        return messages.values().stream().mapToLong(Long::longValue).sum();
    }

    /** The id by which a search finds all the rows of this group. */
    public String cause() {
        return shared.groupId();
    }
}
