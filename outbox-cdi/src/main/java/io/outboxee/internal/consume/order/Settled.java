package io.outboxee.internal.consume.order;

import io.outboxee.internal.store.Settlement;
import java.util.Map;
import java.util.Set;

/**
 * The result of writing some settlements.
 *
 * @param lost how many rows had gone to another claim
 * @param unwritten those among them that were to fail or to be copied
 * @param leasedCopies the ids of the copies that were made under a lease, by its token and then by their outbox id
 */
public record Settled(int lost, Set<Settlement> unwritten, Map<String, Map<Long, Long>> leasedCopies) {

    public boolean wrote(Settlement settlement) {
        return unwritten.isEmpty() || !unwritten.contains(settlement);
    }
}
