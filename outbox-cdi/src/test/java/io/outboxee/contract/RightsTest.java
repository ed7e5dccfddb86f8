package io.outboxee.contract;

import static io.outboxee.contract.Contract.event;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import io.outboxee.internal.config.SchemaMode;
import io.outboxee.internal.store.SchemaMismatch;
import io.outboxee.testing.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An application whose role does not own the tables. */
class RightsTest extends OwnDatabase {

    private final String role = "app_" + UUID.randomUUID().toString().substring(0, 8);
    private final Listener listener = Listener.named("listener");
    private HikariDataSource pool;

    @BeforeEach
    void createRole() throws SQLException {
        assumeTrue(kind == TestDatabase.POSTGRESQL || kind.isMySqlFamily());
        node().store().prepare();
        db.update("CREATE USER " + role + (kind.isMySqlFamily() ? " IDENTIFIED BY" : " PASSWORD") + " 'secret'");
        grant("SELECT", "firefly_eda_outbox");
        pool = db.newPool(config -> {
            config.setUsername(role);
            config.setPassword("secret");
            config.addDataSourceProperty("allowPublicKeyRetrieval", "true");
        });
    }

    @AfterEach
    void dropRole() {
        if (pool != null) {
            pool.close();
            if (kind == TestDatabase.POSTGRESQL) {
                db.update("DROP OWNED BY " + role);
            }
            db.update("DROP USER " + role);
        }
    }

    @Test
    void theGrantsThatArePrintedAreAllThatIsNeeded() throws SQLException {
        TestNode node = asRole(SchemaMode.VALIDATE);
        assertThat(catchThrowable(() -> asRole(SchemaMode.MIGRATE).store().prepare()))
                .isInstanceOf(SchemaMismatch.class)
                .hasMessageContaining("GRANT SELECT, INSERT, UPDATE, DELETE ON");
        runGrantsIn(refusalOf(node));
        clock.advance(Duration.ofSeconds(5));
        String second = refusalOf(node);
        assertThat(second).containsPattern("GRANT INSERT, UPDATE, DELETE ON \\S*_outbox TO ");
        assertThat(node.engine.status().ready()).isFalse();
        runGrantsIn(second);

        node.store().insert(List.of(event("e", "k")));
        assertThat(node.store().firstTime("listener", "e")).isTrue();
        clock.advance(Duration.ofSeconds(5));
        node.drain();

        assertThat(listener.ids()).containsExactly("e");
        assertThat(node.engine.status().defects()).isNull();
    }

    @Test
    void withoutTheSequenceNothingStartsUntilItIsGranted() throws SQLException {
        assumeTrue(kind == TestDatabase.POSTGRESQL);
        grant("SELECT, INSERT, UPDATE, DELETE", "ALL TABLES IN SCHEMA public");
        String remedy = "GRANT USAGE ON SEQUENCE public.firefly_eda_outbox_id_seq TO " + role;
        TestNode node = asRole(SchemaMode.MIGRATE);

        assertThat(refusalOf(node)).contains(remedy);
        assertThat(node.engine.status().ready()).isFalse();
        assertThat(node.engine.status().error()).contains(remedy);

        runGrantsIn(node.engine.status().error());
        clock.advance(Duration.ofSeconds(10));
        assertThat(node.drain().engine.status().ready()).isTrue();
    }

    @Test
    void anInvalidIndexThatTheRoleMayNotRebuildIsNamedAndStopsNothing() {
        assumeTrue(kind == TestDatabase.POSTGRESQL);
        grant("ALL", "ALL TABLES IN SCHEMA public");
        grant("USAGE", "ALL SEQUENCES IN SCHEMA public");
        IndexBuildTest.leaveInvalidIndex(db);

        TestNode node = asRole(SchemaMode.MIGRATE).drain();

        assertThat(listener.calls).hasSize(2);
        assertThat(node.engine.status().defects())
                .contains("REINDEX INDEX CONCURRENTLY public.firefly_eda_outbox_event_idx");
    }

    private static String refusalOf(TestNode node) {
        return catchThrowableOfType(
                        SchemaMismatch.class, () -> node.drain().engine.awaitSchema(Duration.ZERO))
                .getMessage();
    }

    private TestNode asRole(SchemaMode mode) {
        TestNode node = node(listener);
        node.dataSource = pool;
        node.schema = mode;
        return node;
    }

    private void grant(String rights, String on) {
        db.update("GRANT " + rights + " ON " + on + " TO " + role);
    }

    private void runGrantsIn(String message) {
        assertThat(message).contains("GRANT ");
        Pattern.compile("GRANT [^;]+")
                .matcher(message)
                .results()
                .map(MatchResult::group)
                .forEach(db::update);
    }
}
