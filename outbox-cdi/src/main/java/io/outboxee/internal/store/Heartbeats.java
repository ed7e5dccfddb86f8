package io.outboxee.internal.store;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** Where nodes show each other that they are alive. It keeps a connection of the pool until it is closed. */
public interface Heartbeats extends AutoCloseable {

    /** Stores this node's heartbeat in place of its last, and returns the latest of every node. It waits for no pool. */
    List<Beat> report(Beat own) throws SQLException;

    /**
     * Forgets a node and ends its leases in these queues, unless it has reported again since that heartbeat. The rows keep
     * its tokens, so that they count as taken over. A node that comes back meanwhile cannot report until this is over, so no
     * lease that it takes afterwards is ended.
     *
     * @param leaseEnd leases that end later are left alone, which spares a walk through all delayed rows
     * @return how many leases it has ended
     */
    int takeOver(Beat last, Set<String> queues, Instant now, Instant leaseEnd) throws SQLException;

    @Override
    void close();

    /**
     * One sign of life. It holds no time, so no two clocks are ever compared.
     *
     * @param number differs from that of the node's earlier heartbeats
     * @param timeout the node's own setting, by which it stops its calls and others must therefore judge it
     */
    record Beat(String node, long number, Duration timeout) {}
}
