package io.outboxee.internal.consume.order;

import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.subscription.registry.Registry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What one claim did.
 *
 * @param rows the leased rows, in delivery order. The rows of one key have no gap, and nothing unfinished before them
 *     in their queue.
 * @param parked how many rows it put aside because it is not their turn
 * @param more whether another claim right now may find rows
 * @param waitsForBusyKeys whether another claim will find rows once the calls in progress have been settled
 * @param frontier where later claims may start
 * @param registry as it was read after the rows were found, so that it has every listener that they are owed to
 * @param ahead the copies of the rows' keys in other queues
 */
public record Claim(
        List<StoredRow> rows,
        int parked,
        boolean more,
        boolean waitsForBusyKeys,
        Frontier frontier,
        Registry registry,
        CopiesAhead ahead) {

    /** The rows by key. One that has no key is a run by itself. */
    public Collection<List<StoredRow>> runs() {
        Map<Object, List<StoredRow>> runs = new LinkedHashMap<>();
        rows.forEach(row -> runs.computeIfAbsent(
                        Objects.requireNonNullElse(row.key(), row.id()), unused -> new ArrayList<>(1))
                .add(row));
        return runs.values();
    }
}
