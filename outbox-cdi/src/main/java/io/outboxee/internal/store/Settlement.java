package io.outboxee.internal.store;

import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.Copy;
import io.outboxee.internal.row.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The end of one row's lease, and the copies that are made of the row in the same transaction. */
public record Settlement(long id, @Nullable String key, String token, Change change, List<Copy> copies) {

    public List<String> queuesOfFailedCopies() {
        return copies.stream()
                .filter(copy -> copy.state().status() == Status.FAILED)
                .map(Copy::queue)
                .toList();
    }
}
