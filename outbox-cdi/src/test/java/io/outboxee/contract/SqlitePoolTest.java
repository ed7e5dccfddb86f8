package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SQLite behind a pool of several connections, which JPA needs on Payara. */
class SqlitePoolTest extends Contract {

    @BeforeEach
    void onlyOnSqlite() {
        assumeTrue(target.database == TestDatabase.SQLITE);
    }

    @ParameterizedTest
    @CsvSource({"IMMEDIATE, true", "EXCLUSIVE, true", "DEFERRED, false"})
    void theProbeFindsADriverThatLocksAfterACommitAndLeavesThePoolFitToWrite(String mode, boolean misreports)
            throws SQLException {
        try (HikariDataSource pool = poolOfTwo(mode)) {
            assertThat(new TestNode(pool, target.strategy, clock)
                            .store()
                            .probe()
                            .canMisreportCommit())
                    .isEqualTo(misreports);

            try (Connection one = pool.getConnection();
                    Connection other = pool.getConnection()) {
                storeOn(Connections.enlisted(one)).insert(List.of(event("one")));
                storeOn(Connections.enlisted(other)).insert(List.of(event("other")));
            }
            assertThat(db.count("1 = 1")).isEqualTo(2);
        }
    }

    @Test
    void aCancellationSucceedsAlthoughAnotherConnectionCommitsJustBeforeItsDelete() throws SQLException {
        publish(delayed("withdrawn", clock.instant().plus(Duration.ofHours(1))));
        try (HikariDataSource pool = poolOfTwo("DEFERRED");
                Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            DataSource raced = Connections.watched(Connections.enlisted(connection), sql -> {
                if (sql.startsWith("DELETE")) {
                    publish(event("rival"));
                }
            });
            assertThat(storeOn(raced).cancel("withdrawn", clock.instant())).isTrue();
            connection.commit();
        }
        assertThat(db.column("SELECT event_id FROM firefly_eda_outbox")).containsExactly("rival");
    }

    private JdbcStore storeOn(DataSource dataSource) {
        return new TestNode(dataSource, target.strategy, clock).store();
    }

    private HikariDataSource poolOfTwo(String transactionMode) {
        return db.newPool(config -> {
            config.setJdbcUrl(db.scratch.url().replace("IMMEDIATE", transactionMode));
            config.setMaximumPoolSize(2);
        });
    }
}
