package io.outboxee.it.harness.arquillian;

import io.outboxee.it.harness.TestServer;
import org.jboss.arquillian.container.spi.client.container.DeployableContainer;
import org.jboss.arquillian.container.test.spi.client.deployment.ApplicationArchiveProcessor;
import org.jboss.arquillian.core.api.annotation.Observes;
import org.jboss.arquillian.core.spi.LoadableExtension;
import org.jboss.arquillian.test.spi.event.suite.BeforeClass;

/** Plugs the harness into Arquillian. */
public final class HarnessExtension implements LoadableExtension {

    @Override
    public void register(ExtensionBuilder builder) {
        builder.service(DeployableContainer.class, SharedServerContainer.class)
                .service(ApplicationArchiveProcessor.class, TestLibraries.class)
                .observer(CleanSlate.class);
    }

    /** Its precedence puts it before the class's deployments. */
    public static final class CleanSlate {
        public void reset(@Observes(precedence = 100) BeforeClass event) {
            TestServer.get().reset();
        }
    }
}
