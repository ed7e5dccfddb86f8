package io.outboxee.contract;

import static io.outboxee.contract.Contract.event;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import io.outboxee.internal.config.TableName;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions that look for tables elsewhere, as with a schema for each tenant. */
class TableLocationTest extends OwnDatabase {

    private final Listener listener = Listener.named("listener");

    @ParameterizedTest(name = "before the node has started: {0}")
    @ValueSource(booleans = {false, true})
    void aWriterInAnotherSchemaWritesToTheTablesThatAreConsumed(boolean early) throws SQLException {
        assumeTrue(kind != TestDatabase.SQLITE && kind != TestDatabase.SQLSERVER);
        String twin = "twin_" + UUID.randomUUID().toString().substring(0, 8);
        db.update("CREATE SCHEMA " + twin);
        TestNode ofTwin = node();
        ofTwin.table = TableName.parse(twin + ".firefly_eda_outbox");
        ofTwin.store().prepare();
        node().store().prepare();

        try (Connection tenant = db.scratch.connect()) {
            AtomicBoolean callerAsks = new AtomicBoolean();
            TestNode node = node();
            node.dataSource = Connections.source(
                    () -> (callerAsks.getAndSet(false) ? Connections.enlisted(tenant) : db.pool).getConnection());
            JdbcStore store = node.store();
            if (!early) {
                store.prepare();
            }
            tenant.setAutoCommit(false);
            tenant.createStatement()
                    .execute((kind == TestDatabase.POSTGRESQL ? "SET LOCAL search_path TO " : "USE ") + twin);
            callerAsks.set(true);
            store.insert(List.of(event("e")));
            callerAsks.set(true);
            store.firstTime("listener", "e");
            tenant.commit();
        } finally {
            db.update("DROP SCHEMA " + twin + (kind.isMySqlFamily() ? "" : " CASCADE"));
        }

        node(listener).drain();
        assertThat(listener.ids()).containsExactly("e");
        assertThat(db.column("SELECT event_id FROM firefly_eda_inbox")).containsExactly("e");
    }

    @Test
    void eachTableStaysWhereThePathFindsIt() throws SQLException {
        assumeTrue(kind == TestDatabase.POSTGRESQL);
        node().store().prepare();
        node().store().firstTime("listener", "earlier");
        db.update("CREATE SCHEMA \"My-App$1\"");
        db.update("ALTER TABLE firefly_eda_outbox SET SCHEMA \"My-App$1\"");
        db.update("DROP TABLE firefly_eda_deliveries");

        try (HikariDataSource pool =
                db.newPool(config -> config.setConnectionInitSql("SET search_path TO public, \"My-App$1\""))) {
            TestNode node = node(listener.in("mail"), Listener.named("other"));
            node.dataSource = pool;
            node.drain().store().insert(List.of(event("e")));
            node.run(Duration.ofSeconds(2), clock);

            assertThat(node.store().firstTime("listener", "earlier")).isFalse();
            assertThat(node.engine.status().defects()).isNull();
        }
        assertThat(listener.ids()).containsExactly("e");
        assertThat(db.column("SELECT schemaname FROM pg_tables WHERE tablename = 'firefly_eda_deliveries'"))
                .containsExactly("My-App$1");
    }
}
