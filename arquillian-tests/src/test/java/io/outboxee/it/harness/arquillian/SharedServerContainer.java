package io.outboxee.it.harness.arquillian;

import io.outboxee.it.harness.TestServer;
import io.outboxee.servers.DeploymentFailed;
import java.net.URI;
import org.jboss.arquillian.container.spi.client.container.ContainerConfiguration;
import org.jboss.arquillian.container.spi.client.container.DeployableContainer;
import org.jboss.arquillian.container.spi.client.container.DeploymentException;
import org.jboss.arquillian.container.spi.client.protocol.ProtocolDescription;
import org.jboss.arquillian.container.spi.client.protocol.metadata.HTTPContext;
import org.jboss.arquillian.container.spi.client.protocol.metadata.ProtocolMetaData;
import org.jboss.arquillian.container.spi.client.protocol.metadata.Servlet;
import org.jboss.shrinkwrap.api.Archive;

/**
 * Lets Arquillian deploy to the {@link TestServer}. Payara's own adapter would start a server for every deployment,
 * and would keep its log and its deployment errors from the tests.
 */
public final class SharedServerContainer implements DeployableContainer<SharedServerContainer.NoSettings> {

    @Override
    public Class<NoSettings> getConfigurationClass() {
        return NoSettings.class;
    }

    @Override
    public ProtocolDescription getDefaultProtocol() {
        return new ProtocolDescription("Servlet 5.0");
    }

    @Override
    public ProtocolMetaData deploy(Archive<?> archive) throws DeploymentException {
        try {
            TestServer.get().deploy(archive);
        } catch (DeploymentFailed refused) {
            throw new DeploymentException(refused.getMessage());
        }
        URI root = TestServer.get().uri("/" + archive.getName().replaceFirst("\\.[we]ar$", ""));
        HTTPContext context = new HTTPContext(root.getHost(), root.getPort());
        context.add(new Servlet("ArquillianServletRunnerEE9", root.getPath()));
        return new ProtocolMetaData().addContext(context);
    }

    @Override
    public void undeploy(Archive<?> archive) {
        TestServer.get().undeploy(archive);
    }

    /** Arquillian insists on a settings class. */
    public static final class NoSettings implements ContainerConfiguration {
        @Override
        public void validate() {}
    }
}
