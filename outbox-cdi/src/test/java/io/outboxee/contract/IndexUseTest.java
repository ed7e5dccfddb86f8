package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.OutboxFilter;
import io.outboxee.OutboxRow;
import io.outboxee.internal.store.ClaimRange;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.jdbc.JdbcStore;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** MySQL and MariaDB count the rows that a session reads, which shows a statement that sorts its whole range. */
class IndexUseTest extends AdminContract {

    @Test
    void aClaimOrAPageReadsItsOwnRowsAndNotTheBacklog() throws SQLException {
        assumeTrue(target.database.isMySqlFamily());
        publish(events("e", 600, null));
        long middle = Long.parseLong(row("e300", "id").get(0));
        Instant now = clock.instant();
        try (Connection connection = db.pool.getConnection()) {
            JdbcStore store = new TestNode(Connections.enlisted(connection), target.strategy, clock).store();
            long before = indexEntriesRead(connection);

            assertThat(admin(store, clock).find(OutboxFilter.all().withStatus(OutboxRow.Status.PENDING), 10))
                    .hasSize(10);
            for (long after : List.of(0L, middle)) {
                ClaimRequest request = new ClaimRequest(
                        "t" + after,
                        10,
                        5,
                        20,
                        now,
                        now.plusSeconds(60),
                        new ClaimRange(after, after == 0, null),
                        Map.of());
                assertThat(claims(store).claim(request).rows()).hasSize(10).allMatch(row -> row.id() > after);
            }

            assertThat(indexEntriesRead(connection) - before).isBetween(40L, 200L);
        }
    }

    private static long indexEntriesRead(Connection connection) throws SQLException {
        long read = 0;
        try (Statement statement = connection.createStatement();
                ResultSet counters = statement.executeQuery(
                        "SHOW SESSION STATUS WHERE Variable_name IN ('Handler_read_next', 'Handler_read_prev')")) {
            while (counters.next()) {
                read += counters.getLong(2);
            }
        }
        return read;
    }
}
