package io.outboxee.internal.store;

import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;

/** Where nodes leave their reports for each other.  */
public interface NodeReports {

    /** Replaces the node's last one. */
    void save(String node, String report, Instant now) throws SQLException;

    /** By node. */
    Map<String, String> savedSince(Instant since) throws SQLException;

    void deleteOlderThan(Instant time) throws SQLException;
}
