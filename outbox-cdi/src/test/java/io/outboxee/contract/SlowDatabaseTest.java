package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.internal.store.jdbc.connection.Connector;
import io.outboxee.internal.store.jdbc.connection.Loan;
import io.outboxee.testing.TestDatabase;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Every connection is alive, but the server takes three seconds over its first answer. */
class SlowDatabaseTest {

    private static final Duration LIMIT = Duration.ofSeconds(30);

    @Test
    void workDoesNotEmptyThePoolInSearchOfAQuickerConnection() throws SQLException {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Db db = new Db(TestDatabase.POSTGRESQL)) {
            AtomicInteger borrowed = new AtomicInteger();
            Connector connector = new Connector(
                    Connections.source(() -> {
                        borrowed.incrementAndGet();
                        return db.pool.getConnection();
                    }),
                    threads);

            connector.run(LIMIT, LIMIT, SlowDatabaseTest::answerSlowly);
            assertThat(borrowed.getAndSet(0))
                    .as("before the database is known to be slow")
                    .isBetween(1, 6);

            connector.run(LIMIT, LIMIT, SlowDatabaseTest::answerSlowly);
            assertThat(borrowed).as("afterwards").hasValue(1);
        } finally {
            threads.shutdownNow();
        }
    }

    private static boolean answerSlowly(Loan loan) throws SQLException {
        try (Statement statement = loan.connection().createStatement()) {
            statement.execute("SELECT pg_sleep(3)");
        }
        loan.confirm();
        return true;
    }
}
