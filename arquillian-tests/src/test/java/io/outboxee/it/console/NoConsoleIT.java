package io.outboxee.it.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.OutboxAdmin;
import io.outboxee.OutboxFilter;
import io.outboxee.internal.console.ConsoleMount;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.TestServer;
import io.outboxee.servers.Http;
import jakarta.inject.Inject;
import java.net.http.HttpRequest;
import java.util.List;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** The console's jar with no settings at all: no role, and the provider {@code memory}. */
@ArquillianTest
class NoConsoleIT {

    @Inject
    OutboxAdmin admin;

    @Deployment
    static WebArchive deployment() {
        return Application.named("plain")
                .inMemory()
                .withLibrariesOf(ConsoleMount.class)
                .war();
    }

    @Test
    @RunAsClient
    void theRoutesDoNotExist() {
        for (String path : List.of("", "/", "/main.js", "/api/overview", "/api/discard")) {
            HttpRequest.Builder request =
                    HttpRequest.newBuilder(TestServer.get().uri("/plain/outbox" + path));

            assertThat(Http.send(request).status()).as(path).isEqualTo(404);
            assertThat(Http.send(request.header("Authorization", TestServer.OPERATOR.basic()))
                            .status())
                    .as(path)
                    .isEqualTo(404);
        }
    }

    @Test
    void theAdminOfAnOutboxInMemoryFindsNothing() {
        assertThat(admin.counts().failed()).isZero();
        assertThat(admin.find(OutboxFilter.all(), 10)).isEmpty();
        assertThat(admin.replay(1)).isFalse();
    }
}
