package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.internal.row.NewRow;
import io.outboxee.testing.TestDatabase;
import io.outboxee.testing.TestLog;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A database that refuses a row may quote it. None of that reaches an exception, the log or the engine's status. */
class RefusedRowTest extends OwnDatabase {

    private static final String SECRET = "4111-1111-1111";
    private static final NewRow CARD =
            new NewRow("e", "card.used", "cards", "{\"card\":\"" + SECRET + "\"}", Map.of(), null, null, false);

    private final Listener listener = Listener.named("listener");

    @BeforeEach
    void createTables() {
        node().drain();
    }

    @Test
    void aCheckConstraintIsNamed() {
        assumeTrue(kind != TestDatabase.MYSQL57, "MySQL 5.7 ignores CHECK");
        db.update(
                kind == TestDatabase.SQLITE
                        ? "ALTER TABLE firefly_eda_outbox ADD extra INT CONSTRAINT no_cards CHECK (destination <> 'cards')"
                        : "ALTER TABLE firefly_eda_outbox ADD CONSTRAINT no_cards CHECK (destination <> 'cards')");

        assertThat(refusalOf(CARD)).containsIgnoringCase("no_cards").doesNotContain(SECRET);
        assertThat(refusalOf(Collections.nCopies(60, CARD).toArray(NewRow[]::new)))
                .doesNotContain(SECRET);
    }

    @Test
    void aValueThatDoesNotFitItsColumn() {
        assumeTrue(kind == TestDatabase.POSTGRESQL || kind.isMySqlFamily());
        db.update(
                kind == TestDatabase.POSTGRESQL
                        ? "ALTER TABLE firefly_eda_outbox ADD card INT GENERATED ALWAYS AS (CAST(payload ->> 'card' AS INT)) STORED"
                        : "ALTER TABLE firefly_eda_outbox MODIFY payload DATETIME");

        assertThat(refusalOf(CARD)).contains("refused a row", "SQL state 22").doesNotContain(SECRET);
    }

    @Test
    void aTriggerOnInsert() {
        quotingTrigger("INSERT", "firefly_eda_outbox");

        assertThat(refusalOf(CARD)).contains("refused a row").doesNotContain(SECRET);
    }

    @Test
    void aTriggerOnUpdate() throws SQLException {
        quotingTrigger("UPDATE", "firefly_eda_outbox");

        assertEngineKeepsTheSecret(node(listener));
    }

    @Test
    void aTriggerOnACopy() throws SQLException {
        TestNode node = node(listener, Listener.named("mail").in("mail")).drain();
        node.store().subscriptions().setPaused("mail", true);
        quotingTrigger("INSERT", "firefly_eda_deliveries");

        assertEngineKeepsTheSecret(node);
    }

    @Test
    void aTriggerThatWaitsForTheCommit() throws SQLException {
        assumeTrue(kind == TestDatabase.POSTGRESQL);
        quotingFunction(" USING ERRCODE = 'CARD1'");
        db.update("CREATE CONSTRAINT TRIGGER quoting AFTER UPDATE ON firefly_eda_outbox INITIALLY DEFERRED"
                + " FOR EACH ROW EXECUTE FUNCTION quote_row()");

        assertEngineKeepsTheSecret(node(listener));
    }

    private void assertEngineKeepsTheSecret(TestNode node) throws SQLException {
        node.store().insert(List.of(CARD));
        try (TestLog log = new TestLog()) {
            node.run(Duration.ofSeconds(1), clock);

            assertThat(String.join("\n", log.lines())).contains("refused a row").doesNotContain(SECRET);
        }
        assertThat(node.engine.status().toString()).contains("refused a row").doesNotContain(SECRET);
    }

    private String refusalOf(NewRow... rows) {
        StringWriter trace = new StringWriter();
        catchThrowableOfType(SQLException.class, () -> node().store().insert(List.of(rows)))
                .printStackTrace(new PrintWriter(trace));
        return trace.toString();
    }

    private void quotingTrigger(String statement, String table) {
        assumeTrue(kind != TestDatabase.H2 && kind != TestDatabase.SQLSERVER);
        String start = "CREATE TRIGGER quoting BEFORE " + statement + " ON " + table + " FOR EACH ROW ";
        if (kind == TestDatabase.POSTGRESQL) {
            quotingFunction("");
            db.update(start + "EXECUTE FUNCTION quote_row()");
        } else if (kind == TestDatabase.SQLITE) {
            db.update(start + "BEGIN SELECT RAISE(ABORT, NEW.payload); END");
        } else {
            db.update(start + "BEGIN SET @quoted = LEFT(NEW.payload, 100);"
                    + " SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = @quoted; END");
        }
    }

    private void quotingFunction(String options) {
        db.update("CREATE FUNCTION quote_row() RETURNS trigger LANGUAGE plpgsql AS"
                + " $$ BEGIN RAISE EXCEPTION 'Refused: %', NEW.payload" + options + "; END $$");
    }
}
