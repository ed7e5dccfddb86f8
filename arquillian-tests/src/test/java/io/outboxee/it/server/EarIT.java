package io.outboxee.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Needs;
import io.outboxee.servers.Product;
import jakarta.inject.Inject;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.junit.jupiter.api.Test;

/** An EAR with our jars deploys, and its EJB module sees the application's config. */
@ArquillianTest
@Needs(server = Product.WILDFLY)
class EarIT {

    @Inject
    Greeter greeter;

    @Deployment
    static EnterpriseArchive deployment() {
        return Application.named("enterprise")
                .config("greeting", "hello")
                .with(Greeter.class)
                .ear();
    }

    @Test
    void theWebModuleReachesTheEjbModule() {
        assertThat(greeter.greeting()).isEqualTo("hello");
    }
}
