package io.outboxee.internal.broker;

import static io.outboxee.spi.SendResult.Status.ACCEPTED;
import static io.outboxee.spi.SendResult.Status.REJECTED;
import static io.outboxee.spi.SendResult.Status.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cloudevents.CloudEvent;
import io.cloudevents.jackson.JsonFormat;
import io.outboxee.EventEnvelope;
import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.spi.SendResult;
import io.outboxee.testing.broker.Receiver;
import io.outboxee.testing.broker.Receiver.Received;
import io.outboxee.testing.broker.TestBroker;
import io.outboxee.testing.broker.TestBroker.Refusal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;

/** What every adapter promises, on its real broker. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(180)
public abstract class AdapterContract<B extends TestBroker> {

    protected B broker;
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    protected abstract B startBroker();

    protected abstract BrokerDownstream newAdapter(BrokerSettings settings);

    /** The config for a broker at another port on loopback. */
    protected abstract Map<String, String> configFor(int port);

    @BeforeAll
    void openBroker() {
        broker = startBroker();
    }

    @AfterEach
    void closeWhatTheTestOpened() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
        broker.start();
    }

    @AfterAll
    void closeBroker() {
        if (broker != null) {
            broker.close();
        }
    }

    @Test
    void aMessageCarriesItsIdTypeKeyAndHeaders() {
        String destination = broker.newDestination();
        EventEnvelope keyed = eventTo(destination)
                .eventId("é".repeat(190))
                .payload("{\"tea\":\"抹茶 🍵\"}")
                .partitionKey("Zoë")
                .headers(Map.of("partition_key", "Zoë", "x-correlation-id", "c-1", "event-id", "forged", "empty", ""))
                .build();

        assertAccepted(adapter().send(List.of(keyed, eventTo(destination).build())));

        List<Received> messages = receiver(destination).awaitEvents(2);
        assertThat(messages).extracting(Received::key).containsExactlyInAnyOrder("Zoë", null);
        Received message =
                messages.stream().filter(one -> one.key() != null).findAny().orElseThrow();
        assertThat(message.headers())
                .containsEntry(broker.headerName("event-id"), keyed.eventId())
                .containsEntry(broker.headerName("event-type"), "order.placed")
                .containsEntry(broker.headerName("x-correlation-id"), "c-1")
                .containsEntry("empty", "");
        assertThat(LaraFlyReader.read(message.body()).get("payload")).hasToString(keyed.payload());
    }

    @Test
    void theCloudEventsSdkReadsAMessage() {
        String destination = broker.newDestination();
        EventEnvelope event = eventTo(destination).payload("{\"n\":1}").build();

        assertAccepted(
                adapter(broker.config(), Format.CLOUDEVENTS, TestSettings.LEASE).send(List.of(event)));

        Received message = receiver(destination).awaitEvents(1).get(0);
        assertThat(message.headers()).containsEntry(broker.headerName("content-type"), JsonFormat.CONTENT_TYPE);
        CloudEvent read = new JsonFormat().deserialize(message.body().getBytes(UTF_8));
        assertThat(read.getId()).isEqualTo(event.eventId());
        assertThat(read.getData().toBytes()).asString(UTF_8).isEqualTo("{\"n\":1}");
    }

    @Test
    void aRefusedMessageDoesNotFailItsBatchMates() {
        String destination = broker.newDestination();
        BrokerDownstream adapter = adapter();
        List<String> mates = new ArrayList<>();
        for (Refusal refusal : broker.refusals()) {
            List<EventEnvelope> batch = List.of(
                    eventTo(destination).build(),
                    eventTo(refusal.destination())
                            .header("filler", "€".repeat(refusal.headerLength()))
                            .build(),
                    eventTo(destination).build());

            List<SendResult> results = adapter.send(batch);

            assertThat(results)
                    .as("%s: %s", refusal, results)
                    .extracting(SendResult::status)
                    .containsExactly(ACCEPTED, REJECTED, ACCEPTED);
            assertThat(results.get(1).reason()).contains(refusal.reason());
            mates.addAll(List.of(batch.get(0).eventId(), batch.get(2).eventId()));
        }
        assertThat(receiver(destination).awaitEvents(mates.size()))
                .extracting(Received::eventId)
                .hasSameElementsAs(mates);
    }

    @Test
    void aFullBatchOfMissingDestinationsIsRefusedInOneSendAndArrivesOnceTheyExist() {
        BrokerDownstream adapter = adapter();
        List<EventEnvelope> batch = Stream.generate(
                        () -> eventTo(broker.missingDestination()).build())
                .limit(100)
                .toList();
        assertThat(adapter.send(batch)).extracting(SendResult::status).containsOnly(REJECTED);

        EventEnvelope replayed = batch.get(0);
        broker.create(replayed.destination());

        assertAccepted(adapter.send(List.of(replayed)));
        assertThat(receiver(replayed.destination()).awaitEvents(1))
                .extracting(Received::eventId)
                .containsExactly(replayed.eventId());
    }

    @Test
    void aWrongPasswordIsAnOutageThatDoesNotQuoteIt() {
        List<SendResult> results = adapter(broker.config("not-the-password"), Format.LARAFLY, TestSettings.LEASE)
                .send(eventsTo(broker.newDestination(), 2));

        assertThat(results).extracting(SendResult::status).containsOnly(UNAVAILABLE);
        assertThat(results.get(0).reason())
                .containsPattern("Authentication|Unable to validate user")
                .doesNotContain("not-the-password");
    }

    @Test
    void aBrokerThatNeverAnswersIsAnOutageWithinTheLease() throws Exception {
        ServerSocket silent = closeLater(new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
        Duration lease = Duration.ofSeconds(4);
        BrokerDownstream adapter = adapter(configFor(silent.getLocalPort()), Format.LARAFLY, lease);

        assertThat(CompletableFuture.supplyAsync(() -> adapter.send(eventsTo("orders", 100))))
                .succeedsWithin(lease)
                .satisfies(results ->
                        assertThat(results).extracting(SendResult::status).containsOnly(UNAVAILABLE));
    }

    @Test
    void severalDataSourcesMaySendAtOnce() {
        String destination = broker.newDestination();
        BrokerDownstream adapter = adapter();
        List<CompletableFuture<Void>> senders = Stream.generate(() -> CompletableFuture.runAsync(
                        () -> {
                            for (int round = 0; round < 10; round++) {
                                assertAccepted(adapter.send(eventsTo(destination, 10)));
                            }
                        },
                        work -> new Thread(work).start()))
                .limit(3)
                .toList();

        senders.forEach(CompletableFuture::join);

        assertThat(receiver(destination).awaitEvents(300)).hasSize(300);
    }

    @Test
    void noThreadOutlivesClose() throws Exception {
        String destination = broker.newDestination();
        ThreadGroup started = new ThreadGroup("adapter");
        // A new thread joins its maker's group, so all of the client's end up in this one.
        FutureTask<BrokerDownstream> making = new FutureTask<>(() -> newAdapter(new BrokerSettings(
                TestSettings.config(broker.config(), Map.of()),
                new MessageBodies(Format.LARAFLY, Clock.systemUTC()),
                Duration.ofSeconds(12),
                work -> new Thread(started, work))));
        new Thread(started, making).start();
        BrokerDownstream adapter = making.get();
        adapter.send(List.of(
                eventTo(destination).build(),
                eventTo(broker.missingDestination()).build()));
        assertThat(started.activeCount()).isGreaterThan(1);

        adapter.close();

        await().atMost(Duration.ofSeconds(20)).untilAsserted(() -> {
            Thread[] threads = new Thread[100];
            started.enumerate(threads);
            assertThat(threads).containsOnlyNulls();
        });
        assertThat(adapter.send(eventsTo(destination, 1)))
                .extracting(SendResult::status)
                .containsExactly(UNAVAILABLE);
    }

    protected BrokerDownstream adapter() {
        return adapter(broker.config(), Format.LARAFLY, TestSettings.LEASE);
    }

    protected BrokerDownstream adapter(Map<String, String> config, Format format, Duration lease) {
        return closeLater(newAdapter(TestSettings.of(config, format, lease)));
    }

    protected Receiver receiver(String destination) {
        return closeLater(broker.receiver(destination));
    }

    protected <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    protected static EventEnvelope.Builder eventTo(String destination) {
        return EventEnvelope.builder().eventType("order.placed").destination(destination);
    }

    protected static List<EventEnvelope> eventsTo(String destination, int count) {
        return Stream.generate(() -> eventTo(destination).build()).limit(count).toList();
    }

    protected static void assertAccepted(List<SendResult> results) {
        assertThat(results).isNotEmpty().containsOnly(SendResult.accepted());
    }
}
