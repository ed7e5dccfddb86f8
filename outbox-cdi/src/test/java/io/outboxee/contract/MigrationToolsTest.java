package io.outboxee.contract;

import static io.outboxee.contract.Contract.event;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.internal.config.SchemaMode;
import io.outboxee.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import liquibase.Liquibase;
import liquibase.database.jvm.JdbcConnection;
import liquibase.resource.ClassLoaderResourceAccessor;
import liquibase.resource.CompositeResourceAccessor;
import liquibase.resource.DirectoryResourceAccessor;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The manual's recipes for Flyway and Liquibase, with the tools themselves. */
class MigrationToolsTest extends OwnDatabase {

    @TempDir
    Path application;

    enum Start {
        NEW("0"),
        LARAFLY_BEFORE_LEASES("1"),
        LARAFLY("2"),
        MADE_BY_MIGRATE("5");

        final String baseline;

        Start(String baseline) {
            this.baseline = baseline;
        }
    }

    @ParameterizedTest
    @EnumSource
    void flywayRunsOurFilesBesideAnApplicationThatHasItsOwnV1(Start start) throws IOException, SQLException {
        assumeTrue(kind != TestDatabase.H2 && kind != TestDatabase.SQLSERVER);
        Files.writeString(application.resolve("V1__orders.sql"), "CREATE TABLE orders (id INTEGER PRIMARY KEY);");
        flyway().locations("filesystem:" + application).load().migrate();
        create(start);

        Flyway outbox = flyway().locations("classpath:io/outboxee/schema/" + folder())
                .table("outbox_schema_history")
                .baselineOnMigrate(true)
                .baselineVersion(start.baseline)
                .load();
        outbox.migrate();

        assertThatEventsFlow(start);
        assertThat(outbox.migrate().migrationsExecuted).isZero();
        Files.writeString(application.resolve("V2__lines.sql"), "CREATE TABLE order_lines (id INTEGER PRIMARY KEY);");
        assertThat(flyway().locations("filesystem:" + application).load().migrate().migrationsExecuted)
                .isOne();
    }

    /** {@link UpgradeTest} holds the released files to their checksums. */
    @Test
    void aHistoryOfTheReleasedFilesGoesOn() throws SQLException {
        assumeTrue(kind != TestDatabase.H2 && kind != TestDatabase.SQLSERVER);
        String location = "classpath:io/outboxee/schema/" + folder();
        flyway().locations(location).target("3").load().migrate();

        assertThat(flyway().locations(location).load().migrate().migrationsExecuted)
                .isEqualTo(2);

        assertThatEventsFlow(Start.NEW);
    }

    @ParameterizedTest
    @EnumSource
    void theManualsChangeLogTakesOverAnyStart(Start start) throws Exception {
        assumeTrue(kind == TestDatabase.POSTGRESQL || kind == TestDatabase.MYSQL || kind == TestDatabase.SQLITE);
        create(start);
        String manual = Files.readString(Path.of("../docs/migrations.md"));
        String changeLog = manual.split("```xml\n")[1].split("```")[0];
        Files.writeString(application.resolve("outbox.xml"), changeLog.replace("postgresql", folder()));

        try (var files = new CompositeResourceAccessor(
                        new DirectoryResourceAccessor(application), new ClassLoaderResourceAccessor());
                Liquibase liquibase = new Liquibase("outbox.xml", files, new JdbcConnection(db.scratch.connect()))) {
            liquibase.update("");
        }

        assertThatEventsFlow(start);
    }

    private void create(Start start) throws SQLException {
        switch (start) {
            case NEW -> {
                return;
            }
            case MADE_BY_MIGRATE -> node().store().prepare();
            default -> LaraFlyTable.create(db, start == Start.LARAFLY);
        }
        db.insertAsLaraFly("thing.happened", "{}", "{}");
    }

    private void assertThatEventsFlow(Start start) throws SQLException {
        Listener listener = Listener.named("listener");
        TestNode node = node(listener, Listener.named("mail").in("mail"));
        node.schema = SchemaMode.VALIDATE;
        node.drain().store().insert(List.of(event("e")));
        node.run(Duration.ofSeconds(2), clock);

        assertThat(node.engine.awaitSchema(Duration.ZERO)).isTrue();
        assertThat(listener.calls).hasSize(start == Start.NEW ? 1 : 2);
    }

    private FluentConfiguration flyway() {
        return Flyway.configure().dataSource(db.scratch.url(), db.scratch.user(), db.scratch.password());
    }

    private String folder() {
        return kind.isMySqlFamily() ? "mysql" : kind == TestDatabase.SQLITE ? "sqlite" : "postgresql";
    }
}
