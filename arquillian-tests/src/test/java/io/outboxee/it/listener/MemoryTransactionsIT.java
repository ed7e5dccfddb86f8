package io.outboxee.it.listener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.outboxee.EventPublisher;
import io.outboxee.OutgoingEvent;
import io.outboxee.it.container.app.Sql;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.listener.app.Work;
import jakarta.inject.Inject;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.UserTransaction;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import javax.naming.InitialContext;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/** The provider {@code memory} has only the server's word for the outcome of a commit, which WildFly gets wrong. */
@ArquillianTest
@Needs(Database.POSTGRESQL)
class MemoryTransactionsIT {

    private final String id = UUID.randomUUID().toString();

    @Inject
    EventPublisher publisher;

    @Inject
    UserTransaction transaction;

    @Deployment
    static WebArchive deployment() {
        return Application.named("memory-transactions")
                .on(Database.POSTGRESQL)
                .config("firefly.eda.provider", "memory")
                .config("firefly.eda.database.retry.backoff-ms", "0")
                .withPackageOf(Work.class)
                .with(Sql.class)
                .war();
    }

    @BeforeEach
    void createTheBusinessTable() {
        Sql.main().run("CREATE TABLE IF NOT EXISTS work (id VARCHAR(190))");
    }

    @Test
    void aCommitThatLosesItsConnectionLeavesNeitherAnEventNorAnInboxEntry() throws Exception {
        transaction.begin();
        publisher.publish(event("idempotent.returns", "-undone"));
        Sql.main().loseConnectionAtCommit();
        assertThatThrownBy(transaction::commit);

        assertOnlyTheNextIsDelivered("idempotent.disconnected", "-2");
    }

    /** MariaDB's driver throws such an exception when it loses its connection, and WildFly's commit then even returns. */
    @Test
    @DisabledIfSystemProperty(named = "server", matches = "(?i)payara7?|liberty")
    void anXaFailureWithoutAnErrorCodeIsNoCommit() throws Exception {
        transaction.begin();
        publisher.publish(event("idempotent.returns", "-undone"));
        enlistOneThatFailsToCommit(new XAException("The connection is lost"));
        transaction.commit();

        assertOnlyTheNextIsDelivered("idempotent.returns", "-1");
    }

    @Test
    @DisabledIfSystemProperty(named = "server", matches = "(?i)payara7?|liberty")
    void aSecondPhaseThatIsLeftToRecoveryIsACommit() throws Exception {
        transaction.begin();
        publisher.publish(event("idempotent.returns", "-kept"));
        enlistOneThatFailsToCommit(new XAException(XAException.XAER_RMFAIL));
        enlistOneThatFailsToCommit(new XAException(XAException.XA_RETRY));
        transaction.commit();

        awaitWork("-kept-1");
    }

    private void enlistOneThatFailsToCommit(XAException failure) throws Exception {
        InitialContext.<TransactionManager>doLookup("java:jboss/TransactionManager")
                .getTransaction()
                .enlistResource(new FailingToCommit(failure));
    }

    /** It has the same key as the test's first event, which would therefore be delivered before it. */
    private void assertOnlyTheNextIsDelivered(String type, String attempt) {
        publisher.publishNow(event(type, "-kept"));
        awaitWork("-kept" + attempt);
    }

    private void awaitWork(String suffix) {
        await().pollInSameThread()
                .atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(Sql.main().workDone(id)).containsExactly(id + suffix));
    }

    private OutgoingEvent event(String type, String suffix) {
        return OutgoingEvent.of("work", type, Map.of("n", 1))
                .withId(id + suffix)
                .withPartitionKey(id);
    }

    private record FailingToCommit(XAException failure) implements XAResource {
        @Override
        public void commit(Xid xid, boolean onePhase) throws XAException {
            throw failure;
        }

        @Override
        public int prepare(Xid xid) {
            return XA_OK;
        }

        @Override
        public void start(Xid xid, int flags) {}

        @Override
        public void end(Xid xid, int flags) {}

        @Override
        public void rollback(Xid xid) {}

        @Override
        public void forget(Xid xid) {}

        @Override
        public Xid[] recover(int flags) {
            return new Xid[0];
        }

        @Override
        public boolean isSameRM(XAResource other) {
            return false;
        }

        @Override
        public int getTransactionTimeout() {
            return 0;
        }

        @Override
        public boolean setTransactionTimeout(int seconds) {
            return false;
        }
    }
}
