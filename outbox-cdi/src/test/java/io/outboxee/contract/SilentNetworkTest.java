package io.outboxee.contract;

import static io.outboxee.contract.Contract.event;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.config.SchemaMode;
import io.outboxee.internal.config.TableName;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.testing.TcpProxy;
import io.outboxee.testing.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Clock;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Open connections go silent while new ones work. No driver has a time-out of its own. */
@ParameterizedClass(name = "{0}", allowZeroInvocations = true)
@MethodSource("databases")
class SilentNetworkTest {

    private static final Duration SHORT = Duration.ofMillis(600);
    private static final Sql INSERT = Sql.of(
            "INSERT INTO firefly_eda_inbox (subscriber, event_id, processed_at) VALUES ('s', 'e', '2026-01-01')");

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();

    @Parameter
    TestDatabase kind;

    private Db db;
    private TcpProxy proxy;
    private TestNode direct;

    static Stream<TestDatabase> databases() {
        return Target.databases()
                .filter(Set.of(TestDatabase.POSTGRESQL, TestDatabase.MARIADB, TestDatabase.MYSQL)::contains);
    }

    @BeforeEach
    void createTables() throws SQLException {
        db = new Db(kind);
        proxy = TcpProxy.to(db.scratch.url());
        direct = new TestNode(db.pool, ClaimStrategy.AUTO, Clock.systemUTC());
        direct.schema = SchemaMode.MIGRATE;
        direct.store().prepare();
    }

    @AfterEach
    void dropTables() {
        if (db != null) {
            proxy.close();
            threads.shutdownNow();
            db.close();
        }
    }

    // At one time-out for each dead connection, this would take six minutes.
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void deliveryResumesThoughThePoolIsFullOfDeadConnections(boolean poolValidates) throws SQLException {
        // A pool that validates never hands the dead connections out, so the driver plays no part.
        assumeTrue(!poolValidates || kind == TestDatabase.POSTGRESQL);
        for (int i = 0; i < 12; i++) {
            idle.add(connect());
        }
        proxy.silence();
        direct.store().insert(List.of(event("e", "key")));
        Listener listener = Listener.named("listener");

        try (TestNode node =
                new TestNode(pool(poolValidates), ClaimStrategy.AUTO, Clock.systemUTC(), listener).start()) {
            await().atMost(Duration.ofSeconds(25)).until(() -> db.count("status = 'PUBLISHED' AND attempts = 0") == 1);
            assertThat(node.engine.status().error()).isNull();
        }
        assertThat(listener.ids()).containsExactly("e");
    }

    @Test
    void aTransactionThatIsCutShortEndsInTimeAndItsConnectionIsNotUsedAgain() throws SQLException {
        Connection doomed = connect();
        idle.add(doomed);
        Database database = database(pool(false));

        assertThatThrownBy(() -> database.inOwnTransaction(session -> {
                    session.update(INSERT);
                    proxy.silence();
                    return "and the commit is never answered";
                }))
                .isInstanceOf(SQLException.class);

        await().until(doomed::isClosed);
        assertThat(inbox(database.allowing(Duration.ofSeconds(30)))).isZero();
    }

    @Test
    void workThatWasGivenUpDoesNotRunWhenItsConnectionComesAtLast() throws Exception {
        CompletableFuture<Connection> late = new CompletableFuture<>();
        Database database = database(Connections.source(late::join));

        assertThatThrownBy(() -> database.inOwnTransaction(session -> session.update(INSERT)))
                .isInstanceOf(SQLTimeoutException.class);
        Connection connection = connect();
        late.complete(connection);

        await().until(connection::isClosed);
        assertThat(db.column("SELECT event_id FROM firefly_eda_inbox")).isEmpty();
    }

    @Test
    void workThatWasGivenUpHalfWayIsRolledBack() throws SQLException {
        CompletableFuture<String> goOn = new CompletableFuture<>();
        idle.add(connect());

        assertThatThrownBy(
                        () -> database(pool(false)).inOwnTransaction(session -> session.update(INSERT) + goOn.join()))
                .isInstanceOf(SQLTimeoutException.class);
        goOn.complete("now");

        await().until(() -> !idle.isEmpty());
        assertThat(db.column("SELECT event_id FROM firefly_eda_inbox")).isEmpty();
    }

    @Test
    void longWorkIsAllowedItsTimeAndTheConnectionGoesBackAsItCame() throws SQLException {
        Connection connection = connect();
        connection.setNetworkTimeout(Runnable::run, 77_000);
        int isolation = connection.getTransactionIsolation();
        idle.add(connection);
        Sql slow = Sql.of("SELECT " + (kind == TestDatabase.POSTGRESQL ? "pg_sleep" : "SLEEP") + "(0.8)");

        List<String> rows = database(pool(false))
                .allowing(Duration.ofMinutes(1))
                .inOwnTransaction(session -> session.query(slow, row -> "done"));

        assertThat(rows).containsExactly("done");
        assertThat(idle).contains(connection);
        assertThat(connection.getNetworkTimeout()).isEqualTo(77_000);
        assertThat(connection.getAutoCommit()).isTrue();
        assertThat(connection.getTransactionIsolation()).isEqualTo(isolation);
    }

    private Database database(DataSource dataSource) {
        return new Database(dataSource, TableName.DEFAULT, SHORT, Clock.systemUTC(), threads);
    }

    private static long inbox(Database database) throws SQLException {
        return database.inOwnTransaction(session -> session.numbers(Sql.of("SELECT COUNT(*) FROM firefly_eda_inbox")))
                .get(0);
    }

    /** As plain as a server's: it resets nothing, and its validation has no time limit. HikariCP would hide both. */
    private DataSource pool(boolean validates) {
        return Connections.source(() -> {
            Connection found = idle.poll();
            Connection connection = found == null || (validates && !found.isValid(0)) ? connect() : found;
            return Connections.intercept(Connection.class, (method, arguments) -> {
                if (!method.getName().equals("close")) {
                    return Connections.call(connection, method, arguments);
                }
                if (!connection.isClosed()) {
                    idle.add(connection);
                }
                return null;
            });
        });
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection(proxy.reroute(db.scratch.url()), db.scratch.user(), db.scratch.password());
    }
}
