package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.outboxee.it.container.app.Sql;
import io.outboxee.it.harness.Database;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** Under the provider {@code postgres}, whose NOTIFY must stay out of a transaction that is to be prepared. */
@ArquillianTest
class PostgresqlXaIT extends PostgresqlContract {

    @Deployment
    static WebArchive deployment() {
        return application("xa", Database.POSTGRESQL_XA, Database.SECOND_POSTGRESQL_XA.jndiName())
                .config("firefly.eda.provider", "postgres")
                .war();
    }

    @Test
    void oneTransactionWritesToTwoDatabasesOrToNeither() {
        refuseUnstorableRows();
        assertThatThrownBy(() -> container.run(() -> publishOnBoth("-unstorable")));
        container.run(() -> publishOnBoth("-kept"));

        awaitDelivered(2);
        assertThat(Sql.main().outbox("event_id", id)).containsExactly(id + "-kept");
        assertThat(Sql.extra().outbox("event_id", id)).containsExactly(id + "-kept");
        assertThat(Sql.extra().workDone(id)).containsExactly(id + "-kept");
    }

    private void publishOnBoth(String suffix) {
        Sql.extra().work(id + suffix);
        publisher.publish(event("bare", suffix).withConnection(Sql.extra().connection()));
        publisher.publish(event("bare", suffix));
    }
}
