package io.outboxee.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.TestServer;
import io.outboxee.servers.Product;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.Table;
import jakarta.transaction.Transactional;
import jakarta.transaction.UserTransaction;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.naming.InitialContext;
import javax.sql.DataSource;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** The files of server-config give working JTA data sources, and health. */
@ArquillianTest
class ServerConfigIT {

    @Inject
    UserTransaction transaction;

    @Inject
    Notes notes;

    @Deployment
    static WebArchive deployment() {
        return Application.named("config")
                .on(Database.SQLITE)
                .telemetry()
                .withEntities(Note.class)
                .war();
    }

    @Test
    void sqlite() throws Exception {
        assertTransactional(Database.SQLITE);
    }

    @Test
    @Needs(Database.POSTGRESQL)
    void postgresql() throws Exception {
        assertTransactional(Database.POSTGRESQL);
        assertTransactional(Database.PROXIED_POSTGRESQL);
    }

    @Test
    @Needs(Database.POSTGRESQL)
    void twoXaDataSourcesShareATransaction() throws Exception {
        assertTransactional(Database.POSTGRESQL_XA, Database.SECOND_POSTGRESQL_XA);
    }

    @Test
    @Needs(Database.POSTGRESQL)
    void anXaTransactionOpensMoreHandlesThanThePoolHasConnections() throws Exception {
        List<Connection> handles = new ArrayList<>();
        transaction.begin();
        try {
            while (handles.size() < 40) {
                handles.add(connect(Database.POSTGRESQL_XA));
            }
            assertThat(handles.get(39).isValid(5)).isTrue();
        } finally {
            for (Connection handle : handles) {
                handle.close();
            }
            transaction.rollback();
        }
    }

    @Test
    @Needs(Database.MARIADB)
    void mariadb() throws Exception {
        assertTransactional(Database.MARIADB);
    }

    @Test
    @Needs(Database.MYSQL)
    void mysql() throws Exception {
        assertTransactional(Database.MYSQL);
    }

    @Test
    @Needs(Database.MYSQL57)
    void mysql57() throws Exception {
        assertTransactional(Database.MYSQL57);
    }

    @Test
    @Needs(Database.SQLSERVER)
    void sqlServer() throws Exception {
        assertTransactional(Database.SQLSERVER);
    }

    @Test
    void jpaWorksOnSqlite() {
        notes.add("first");

        assertThat(notes.has("first")).isTrue();
    }

    @Test
    void jpaAndPlainJdbcShareATransactionOnSqlite() throws Exception {
        transaction.begin();
        execute("INSERT INTO note VALUES ('before')", Database.SQLITE);
        assertThat(notes.has("absent")).isFalse();
        notes.add("between");
        notes.flush();
        execute("INSERT INTO note VALUES ('after')", Database.SQLITE);
        transaction.commit();

        assertThat(List.of("before", "between", "after")).allMatch(notes::has);
    }

    @Test
    @Needs(server = Product.WILDFLY)
    void jmsIsAtHand() throws Exception {
        try (JMSContext jms = InitialContext.<ConnectionFactory>doLookup("java:/ConnectionFactory")
                .createContext()) {
            Queue queue = jms.createTemporaryQueue();
            jms.createProducer().send(queue, "hello");

            assertThat(jms.createConsumer(queue).receiveBody(String.class, 10_000))
                    .isEqualTo("hello");
        }
    }

    @Test
    @RunAsClient
    void healthChecksAreServed() {
        assertThat(TestServer.get().readiness("probe").getString("status")).isEqualTo("UP");
    }

    @Test
    @RunAsClient
    void sqliteIsNotLockedWhileTheServerIsIdle() throws Exception {
        try (Connection outside = TestServer.get().connect(Database.SQLITE);
                Statement statement = outside.createStatement()) {
            statement.execute("CREATE TABLE outside (id INTEGER)");

            assertThat(statement.executeUpdate("INSERT INTO outside VALUES (1)"))
                    .isOne();
        }
    }

    private void assertTransactional(Database... databases) throws Exception {
        for (Database database : databases) {
            try (Connection connection = connect(database)) {
                assertThat(connection.getNetworkTimeout()).isEqualTo(database == Database.SQLITE ? 0 : 120_000);
            }
        }
        execute("CREATE TABLE probe (id INTEGER)", databases);
        transaction.begin();
        execute("INSERT INTO probe VALUES (1)", databases);
        transaction.rollback();
        transaction.begin();
        execute("INSERT INTO probe VALUES (2)", databases);
        transaction.commit();

        for (Database database : databases) {
            try (Connection connection = connect(database);
                    Statement statement = connection.createStatement();
                    ResultSet sum = statement.executeQuery("SELECT SUM(id) FROM probe")) {
                sum.next();
                assertThat(sum.getInt(1)).isEqualTo(2);
            }
        }
    }

    private static void execute(String sql, Database... databases) throws Exception {
        for (Database database : databases) {
            try (Connection connection = connect(database);
                    Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }

    private static Connection connect(Database database) throws Exception {
        return InitialContext.<DataSource>doLookup(database.jndiName()).getConnection();
    }

    @Entity(name = "Note")
    @Table(name = "note")
    public static class Note {
        @Id
        String id;
    }

    @ApplicationScoped
    @Transactional
    public static class Notes {

        @PersistenceContext
        EntityManager entities;

        public void add(String id) {
            Note note = new Note();
            note.id = id;
            entities.persist(note);
        }

        public void flush() {
            entities.flush();
        }

        public boolean has(String id) {
            return entities.find(Note.class, id) != null;
        }
    }

    @Readiness
    @ApplicationScoped
    public static class Probe implements HealthCheck {
        @Override
        public HealthCheckResponse call() {
            return HealthCheckResponse.up("probe");
        }
    }
}
