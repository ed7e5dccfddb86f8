package io.outboxee.contract;

import static io.outboxee.contract.Contract.event;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.internal.config.SchemaMode;
import io.outboxee.internal.config.TableName;
import io.outboxee.internal.platform.OutboxTable;
import io.outboxee.internal.store.SchemaMismatch;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.schema.Schema;
import io.outboxee.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaTest extends OwnDatabase {

    @Test
    void validatePrintsTheSqlThatMakesItPass() {
        Listener listener = Listener.named("listener");
        TestNode node = node(listener);
        node.schema = SchemaMode.VALIDATE;
        node.drain();
        String message = catchThrowableOfType(SchemaMismatch.class, () -> node.engine.awaitSchema(Duration.ZERO))
                .getMessage();
        assertThat(message).contains("firefly.eda.database.schema");
        assertThatThrownBy(() -> db.count("1 = 1")).hasCauseInstanceOf(SQLException.class);

        Arrays.stream(message.substring(message.indexOf("CREATE TABLE")).split(";\n"))
                .forEach(db::update);
        db.insertAsLaraFly("t", "{}", "{}");
        clock.advance(Duration.ofSeconds(1));
        node.drain();

        assertThat(node.engine.awaitSchema(Duration.ZERO)).isTrue();
        assertThat(listener.calls).hasSize(1);
    }

    @Test
    void migratesOnceTheDatabaseIsBackAndThenFindsNothingToDo() throws SQLException {
        AtomicBoolean down = new AtomicBoolean(true);
        TestNode node = node();
        node.dataSource = Connections.source(() -> {
            if (down.get()) {
                throw new SQLException("Connection refused", "08001");
            }
            return db.pool.getConnection();
        });
        node.drain();
        assertThat(node.engine.awaitSchema(Duration.ZERO)).isFalse();
        assertThat(node.engine.status().error()).contains("Connection refused");

        down.set(false);
        clock.advance(Duration.ofSeconds(1));
        node.drain();
        assertThat(node.engine.status().error()).isNull();

        List<String> statements = new ArrayList<>();
        TestNode second = node();
        second.dataSource = Connections.watched(db.pool, statements::add);
        second.store().prepare();
        assertThat(statements).anyMatch(sql -> sql.startsWith("SELECT"));
        assertThat(statements).noneMatch(sql -> sql.startsWith("CREATE") || sql.startsWith("ALTER"));
    }

    @Test
    void aMigrationGivesWayToAnOpenTransactionRatherThanQueueWritersBehindIt() throws SQLException {
        assumeTrue(kind.isMySqlFamily() || kind == TestDatabase.POSTGRESQL);
        node().store().prepare();
        db.update("ALTER TABLE firefly_eda_outbox DROP COLUMN settled_at");
        try (Connection open = db.pool.getConnection()) {
            open.setAutoCommit(false);
            open.createStatement().execute("SELECT id FROM firefly_eda_outbox");

            assertThatThrownBy(() -> node().store().prepare()).hasMessageContaining("settled_at");
            open.rollback();
        }
        node().store().prepare();

        assertThat(db.count("settled_at IS NULL")).isZero();
    }

    @Test
    void aFurtherFileAddsItsTableOnDemandUnderANameThatFollowsTheOutboxs() throws SQLException {
        assumeTrue(kind == TestDatabase.SQLITE || kind == TestDatabase.POSTGRESQL);
        for (String name : List.of("firefly_eda_outbox", "shop", "x".repeat(44), "x".repeat(43) + "y")) {
            TableName outbox = TableName.parse(name);
            Schema further = new Schema(
                    new Database(db.pool, outbox, Duration.ofSeconds(30), Clock.systemUTC(), Runnable::run),
                    List.of("T1__annotations.sql"));

            assertThatThrownBy(() -> further.prepare(SchemaMode.VALIDATE))
                    .hasMessageContaining(outbox.sibling("annotations").index("claim"));

            further.prepare(SchemaMode.MIGRATE);

            further.prepare(SchemaMode.VALIDATE);
        }
        assertThat(db.column("SELECT remark FROM firefly_eda_annotations UNION SELECT remark FROM shop_annotations"))
                .isEmpty();
    }

    @Test
    void noneCreatesNothing() {
        TestNode node = node(Listener.named("listener"));
        node.schema = SchemaMode.NONE;

        node.drain();

        assertThat(node.engine.status().error()).isNotNull();
        assertThatThrownBy(() -> db.count("1 = 1")).hasCauseInstanceOf(SQLException.class);
    }

    @Test
    void keepsARenamedTableAndItsInboxInTheirSchema() throws SQLException {
        try (Db other = kind.isMySqlFamily() ? new Db(kind) : null) {
            String schema = kind == TestDatabase.SQLITE ? "main" : "events";
            if (other != null) {
                schema = other.column("SELECT DATABASE()").get(0);
            } else if (kind != TestDatabase.SQLITE) {
                db.update("CREATE SCHEMA events");
            }
            node().store().prepare();
            Listener listener = Listener.named("listener");
            TestNode node = node(listener);
            node.table = TableName.parse(schema + ".Shop_Outbox_" + "x".repeat(32));
            node.store().prepare();
            node.schema = SchemaMode.VALIDATE;

            node.store().insert(List.of(event("e", "k")));
            node.store().firstTime("subscriber", "e");
            node.drain();

            assertThat(listener.ids()).containsExactly("e");
            assertThat(db.column("SELECT status FROM " + node.table)).containsExactly("PUBLISHED");
            assertThat(db.column("SELECT event_id FROM " + schema + ".firefly_eda_inbox"))
                    .containsExactly("e");
            assertThat(db.count("1 = 1")).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT setval('firefly_eda_outbox_id_seq', 1)",
                "ALTER SEQUENCE firefly_eda_outbox_id_seq RESTART",
                "ALTER SEQUENCE firefly_eda_outbox_id_seq CACHE 20"
            })
    void aSequenceThatWouldBreakOrderStopsWritesUntilItIsMended(String damage) throws SQLException {
        assumeTrue(kind == TestDatabase.POSTGRESQL);
        node().drain().store().insert(Contract.events("e", 3, "k"));
        db.update("DELETE FROM firefly_eda_outbox WHERE id < 3");

        assertRefusedUntilMended(damage, "overtake");

        assertThat(db.column("SELECT event_id FROM firefly_eda_outbox ORDER BY id"))
                .containsExactly("e2", "next");
    }

    @ParameterizedTest
    @ValueSource(strings = {"firefly_eda_outbox", "firefly_eda_inbox"})
    void aTableThatIsNotDurableOrNotTransactionalStopsWritesUntilItIsMended(String table) throws SQLException {
        if (kind == TestDatabase.POSTGRESQL) {
            assertRefusedUntilMended("ALTER TABLE " + table + " SET UNLOGGED", table + " is UNLOGGED");
            return;
        }
        assumeTrue(kind.isMySqlFamily());
        node().drain();
        // MyISAM allows shorter keys than InnoDB.
        db.update(
                table.endsWith("inbox")
                        ? "ALTER TABLE firefly_eda_inbox MODIFY subscriber VARCHAR(20) NOT NULL"
                        : "ALTER TABLE firefly_eda_outbox MODIFY status VARCHAR(20) NOT NULL DEFAULT 'PENDING', MODIFY partition_key VARCHAR(20)");
        assertRefusedUntilMended("ALTER TABLE " + table + " ENGINE = MyISAM", table + " has the engine MyISAM");
    }

    /** One node is running when the damage is done, and another starts afterwards. */
    private void assertRefusedUntilMended(String damage, String problem) throws SQLException {
        TestNode running = node().drain();
        OutboxTable table = new OutboxTable(running.store(), running.engine, running, () -> {});
        assertThat(running.engine.status().defects()).isNull();
        db.execute(damage);

        assertThatThrownBy(() -> node().drain().engine.awaitSchema(Duration.ZERO))
                .isInstanceOf(SchemaMismatch.class)
                .hasMessageContainingAll(problem, "Run: ");
        clock.advance(Duration.ofMinutes(1));
        String defects = running.drain().engine.status().defects();
        assertThat(running.engine.status().ready()).isFalse();
        assertThatThrownBy(() -> table.insert(List.of(event("refused", "k"))))
                .hasMessageContainingAll(problem, defects);

        db.execute(defects.substring(defects.indexOf("Run: ") + "Run: ".length()));
        clock.advance(Duration.ofSeconds(10));
        assertThat(running.drain().engine.status().ready()).isTrue();
        table.insert(List.of(event("next", "k")));
    }
}
