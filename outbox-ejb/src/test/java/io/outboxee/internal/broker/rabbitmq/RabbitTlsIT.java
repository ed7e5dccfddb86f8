package io.outboxee.internal.broker.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.broker.TestSettings;
import io.outboxee.spi.SendResult;
import io.outboxee.testing.TestServices;
import io.outboxee.testing.broker.RabbitBroker;
import io.outboxee.testing.broker.Receiver;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A listener that shows a certificate and demands one. The JVM's default context holds the client's side. */
@Timeout(60)
class RabbitTlsIT {

    private static final char[] PASSWORD = "outbox".toCharArray();

    private final String uri = TestServices.require("rabbitmq_tls");
    private final Path folder =
            Path.of(TestServices.setting("rabbitmq_tls", "FOLDER").orElseThrow());

    @AutoClose
    private final RabbitBroker broker = new RabbitBroker();

    private final String queue = broker.newDestination();

    @Test
    void anEventArrives() throws Exception {
        assertThat(send(uri, clientKeys(), authority())).isEqualTo(SendResult.accepted());
        try (Receiver receiver = broker.receiver(queue)) {
            assertThat(receiver.awaitEvents(1)).hasSize(1);
        }
    }

    @Test
    void aBrokerThatIsNotTrustedIsAnOutage() throws Exception {
        assertOutage(send(uri, clientKeys(), null), "certification path");
    }

    @Test
    void aBrokerUnderANameThatItsCertificateLacksIsAnOutage() throws Exception {
        assertOutage(send(uri.replace("127.0.0.1", "localhost"), clientKeys(), authority()), "matching localhost");
    }

    // Under TLS 1.3 the broker's alert races with the client's first write, so the reason varies.
    @Test
    void aClientWithNoCertificateHasAnOutage() throws Exception {
        assertOutage(send(uri, null, authority()), "Exception");
    }

    private void assertOutage(SendResult result, String reason) throws IOException {
        assertThat(result.status()).as("%s", result).isEqualTo(SendResult.Status.UNAVAILABLE);
        assertThat(result.reason()).contains(reason);
        assertThat(broker.channel().messageCount(queue)).isZero();
    }

    private SendResult send(String address, KeyManager[] keys, TrustManager[] trusted) throws Exception {
        SSLContext before = SSLContext.getDefault();
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys, trusted, null);
        SSLContext.setDefault(context);
        try (RabbitDownstream adapter =
                new RabbitDownstream(TestSettings.of(Map.of("firefly.eda.rabbitmq.uri", address)))) {
            return adapter.send(List.of(EventEnvelope.builder()
                            .eventType("order.placed")
                            .destination("/" + queue)
                            .build()))
                    .get(0);
        } finally {
            SSLContext.setDefault(before);
        }
    }

    private KeyManager[] clientKeys() throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(folder.resolve("client.p12").toFile(), PASSWORD), PASSWORD);
        return keys.getKeyManagers();
    }

    private TrustManager[] authority() throws Exception {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        try (InputStream file = Files.newInputStream(folder.resolve("authority.pem"))) {
            store.setCertificateEntry(
                    "authority", CertificateFactory.getInstance("X.509").generateCertificate(file));
        }
        TrustManagerFactory trusted = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trusted.init(store);
        return trusted.getTrustManagers();
    }
}
