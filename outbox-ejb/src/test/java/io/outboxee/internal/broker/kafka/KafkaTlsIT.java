package io.outboxee.internal.broker.kafka;

import static io.outboxee.spi.SendResult.Status.ACCEPTED;
import static io.outboxee.spi.SendResult.Status.REJECTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.broker.TestSettings;
import io.outboxee.spi.SendResult;
import io.outboxee.testing.broker.KafkaBroker;
import io.outboxee.testing.broker.Receiver;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A broker that shows a certificate and demands one. Each side's signs itself, and the other side trusts it. */
@Timeout(180)
class KafkaTlsIT {

    private static final String PASSWORD = "store-secret";

    @TempDir
    static Path folder;

    private static KafkaBroker broker;

    @BeforeAll
    static void start() throws Exception {
        makeKeyStore("server");
        makeKeyStore("client");
        Map<String, String> tls = new HashMap<>(stores("listener.name.relay.", "server", "client"));
        tls.put("listener.name.relay.ssl.client.auth", "required");
        broker = KafkaBroker.withTls(tls);
    }

    @AfterAll
    static void stop() {
        if (broker != null) {
            broker.close();
        }
    }

    @Test
    void anEventArrivesAndAMissingTopicIsStillToldFromAnOutage() throws Exception {
        String topic = broker.newDestination();

        List<SendResult> results = send(config("client", "server"), topic, broker.missingDestination());

        assertThat(results).extracting(SendResult::status).containsExactly(ACCEPTED, REJECTED);
        try (Receiver receiver = broker.receiver(topic)) {
            assertThat(receiver.awaitEvents(1)).hasSize(1);
        }
    }

    @Test
    void aBrokerThatIsNotTrustedIsAnOutage() {
        assertOutage(config("client", "client"), "SslAuthenticationException", "certification path");
    }

    @Test
    void aBrokerUnderANameThatItsCertificateLacksIsAnOutage() {
        Map<String, String> config = config("client", "server");
        config.compute("firefly.eda.kafka.brokers", (key, address) -> address.replace("127.0.0.1", "localhost"));
        assertOutage(config, "SslAuthenticationException", "matching localhost");
    }

    @Test
    void aClientThatTheBrokerDoesNotTrustHasAnOutage() {
        assertOutage(config("server", "server"), "SslAuthenticationException");
    }

    private static void assertOutage(Map<String, String> config, String... reason) {
        SendResult result = send(config, broker.newDestination()).get(0);
        assertThat(result.status()).as("%s", result).isEqualTo(SendResult.Status.UNAVAILABLE);
        assertThat(result.reason()).contains(reason).doesNotContain(PASSWORD);
    }

    private static List<SendResult> send(Map<String, String> config, String... topics) {
        try (KafkaDownstream adapter = new KafkaDownstream(TestSettings.of(config))) {
            return adapter.send(Stream.of(topics)
                    .map(topic -> EventEnvelope.builder()
                            .eventType("order.placed")
                            .destination(topic)
                            .build())
                    .toList());
        }
    }

    private static Map<String, String> config(String shown, String trusted) {
        Map<String, String> config = new HashMap<>(stores("firefly.eda.kafka.producer.", shown, trusted));
        config.put("firefly.eda.kafka.brokers", broker.config().get("firefly.eda.kafka.brokers"));
        config.put("firefly.eda.kafka.producer.security.protocol", "SSL");
        return config;
    }

    private static Map<String, String> stores(String prefix, String shown, String trusted) {
        return Map.of(
                prefix + "ssl.keystore.location",
                folder.resolve(shown).toString(),
                prefix + "ssl.keystore.password",
                PASSWORD,
                prefix + "ssl.truststore.location",
                folder.resolve(trusted).toString(),
                prefix + "ssl.truststore.password",
                PASSWORD);
    }

    private static void makeKeyStore(String name) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
        String arguments = "-genkeypair -keyalg EC -ext san=ip:127.0.0.1 -dname CN=%s -keystore %s -storepass %s";
        command.addAll(List.of(arguments.formatted(name, name, PASSWORD).split(" ", -1)));
        Process keytool = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.waitFor()).as(output).isZero();
    }
}
