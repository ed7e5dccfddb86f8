package io.outboxee.internal.broker;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.config.RelayConfig.Format;
import io.outboxee.internal.row.NewRow;
import io.outboxee.spi.Downstream;
import io.outboxee.spi.SendResult;
import io.outboxee.testing.broker.Receiver.Received;
import io.outboxee.testing.broker.TestBroker;
import io.outboxee.testing.broker.TestBroker.Refusal;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the relay promises with each broker: the real engine and a real table in front of the adapter. */
public abstract class RelayContract<B extends TestBroker> extends AdapterContract<B> {

    private static final int KEYS = 150;

    @Test
    void twoRelaysSendEveryEventInItsKeysOrderEvenWhenSendsFail() throws SQLException {
        RelayTable table = closeLater(new RelayTable());
        String destination = broker.newDestination();
        String refusing = broker.refusals().get(0).destination();
        List<NewRow> rows = rows(destination, 10_000);
        table.write(rows);

        AtomicInteger refused = new AtomicInteger();
        RelayNode first = node(table, refusingOnceMidRun(adapter(), refusing, refused));
        RelayNode second = node(table, refusingOnceMidRun(adapter(), refusing, refused));

        assertWholeAndInOrder(receiver(destination).awaitEvents(10_000), rows);
        awaitThat(() -> table.count("status = 'PUBLISHED'") == 10_000);
        assertThat(refused).hasValue(10);
        assertThat(List.of(first.offered.get(), second.offered.get())).allMatch(sent -> sent > 0);
        Set<String> heard = new HashSet<>(first.heard);
        heard.addAll(second.heard);
        assertThat(heard).isEqualTo(ids(rows));
    }

    private static Downstream refusingOnceMidRun(Downstream adapter, String refusing, AtomicInteger refused) {
        return events -> {
            List<SendResult> results = adapter.send(events.stream()
                    .map(event -> event.attempt() == 1 && number(event.eventId()) % 1000 == 501
                            ? event.toBuilder().destination(refusing).build()
                            : event)
                    .toList());
            results.stream()
                    .filter(result -> result.status() == SendResult.Status.REJECTED)
                    .forEach(result -> refused.incrementAndGet());
            return results;
        };
    }

    @Test
    void eventsWaitOutOutagesAndARestartAtNoCost() throws SQLException {
        RelayTable table = closeLater(new RelayTable());
        String destination = broker.newDestination();
        List<NewRow> rows = rows(destination, 3000);
        broker.stop();

        RelayNode deployedInOutage = node(table, impatientAdapter());
        table.write(rows.subList(0, 2000));
        assertWaiting(table, deployedInOutage, rows.subList(0, 2000));
        deployedInOutage.close();

        broker.start();
        Downstream adapter = impatientAdapter();
        AtomicInteger accepted = new AtomicInteger();
        CompletableFuture<Void> midStream = new CompletableFuture<>();
        // On another thread, so that the broker goes down under the sends that follow.
        CompletableFuture<Void> stopped = midStream.thenRunAsync(broker::stop);
        RelayNode restarted = node(table, events -> {
            List<SendResult> results = adapter.send(events);
            if (results.contains(SendResult.accepted()) && accepted.addAndGet(results.size()) > 200) {
                midStream.complete(null);
            }
            return results;
        });
        stopped.join();
        table.write(rows.subList(2000, 3000));
        assertWaiting(table, restarted, rows.subList(2000, 3000));

        broker.start();
        assertWholeAndInOrder(receiver(destination).awaitEvents(3000), rows);
        awaitThat(() -> table.count("status = 'PUBLISHED' AND attempts = 0") == 3000);
        assertThat(restarted.status().relayOutage()).isNull();
    }

    private Downstream impatientAdapter() {
        return adapter(broker.config(), Format.LARAFLY, Duration.ofSeconds(4));
    }

    private static void assertWaiting(RelayTable table, RelayNode node, List<NewRow> written) throws SQLException {
        awaitThat(() -> node.heard.containsAll(ids(written)) && node.status().relayOutage() != null);

        long start = System.nanoTime();
        int batches = node.batches.get();

        int transactions = node.transactions.get();
        // The second send begins only after the outcome of the first is known, and any attempt would have been counted.
        awaitThat(() -> node.batches.get() >= batches + 2);

        long polls = Duration.ofNanos(System.nanoTime() - start).dividedBy(RelayNode.POLL);

        assertThat(node.transactions.get() - transactions)
                .as("the polls, and a few transactions per probe")
                .isLessThan((int) polls + 60);
        assertThat(table.count("attempts > 0 OR status = 'FAILED'")).isZero();
        assertThat(node.status().error()).isNull();
        assertThat(node.status().relayOutage()).isNotBlank();
    }

    @Test
    void aRefusedEventFailsWithTheBrokersReasonAndOtherKeysGoOn() throws SQLException {
        RelayTable table = closeLater(new RelayTable());
        String destination = broker.newDestination();
        List<Refusal> refusals = broker.refusals();
        for (Refusal refusal : refusals) {
            String id = "refused-" + refusals.indexOf(refusal);
            Map<String, String> headers = Map.of("filler", "€".repeat(refusal.headerLength()));
            table.write(List.of(new NewRow(id, "order.placed", refusal.destination(), "{}", headers, id, null, false)));
        }
        List<NewRow> others = rows(destination, 300);
        table.write(others);

        node(table, adapter());

        assertWholeAndInOrder(receiver(destination).awaitEvents(300), others);
        awaitThat(() -> table.count("status = 'FAILED' AND attempts = 3") == refusals.size());
        for (Refusal refusal : refusals) {
            assertThat(table.select("error_message", "event_id = 'refused-" + refusals.indexOf(refusal) + "'"))
                    .singleElement()
                    .asString()
                    .contains(refusal.reason());
        }
        assertThat(table.count("status <> 'FAILED' AND attempts > 0")).isZero();
    }

    @Test
    void aRelayKilledAfterItsSendRepeatsTheIdAndAnInboxActsOnce() throws SQLException {
        RelayTable table = closeLater(new RelayTable());
        String destination = broker.newDestination();
        Downstream adapter = adapter();
        List<String> sent = new CopyOnWriteArrayList<>();
        Downstream noting = events -> {
            List<SendResult> results = adapter.send(events);
            events.stream().map(EventEnvelope::eventId).forEach(sent::add);
            return results;
        };
        CompletableFuture<RelayNode> doomed = new CompletableFuture<>();
        doomed.complete(node(table, events -> {
            List<SendResult> results = noting.send(events);
            doomed.join().kill();
            return results;
        }));
        table.write(List.of(row(destination, 1)));
        awaitThat(() -> doomed.join().batches.get() == 1);
        assertThat(table.count("status = 'PENDING' AND claimed_by IS NOT NULL")).isOne();

        // The next event of its key, which shows the receiver that nothing more is to come.
        table.write(List.of(row(destination, 1 + KEYS)));
        closeLater(new RelayNode(table, noting, Clock.offset(Clock.systemUTC(), RelayNode.LEASE.plusSeconds(1))));

        List<Received> messages = receiver(destination).awaitEvents(2);
        List<String> actedOn = new ArrayList<>();
        for (Received message : messages) {
            if (table.firstTime(message.eventId())) {
                actedOn.add(message.eventId());
            }
        }
        awaitThat(() -> table.count("status = 'PUBLISHED'") == 2);
        assertThat(sent).containsExactly("event-1", "event-1", "event-151");
        assertThat(messages).hasSize(dropsRepeats() ? 2 : 3);
        assertThat(actedOn).containsExactly("event-1", "event-151");
    }

    /** Whether the broker itself recognises an event id that it already has. */
    protected boolean dropsRepeats() {
        return false;
    }

    private void assertWholeAndInOrder(List<Received> messages, List<NewRow> rows) {
        assertThat(messages.stream().map(Received::eventId).collect(toSet())).isEqualTo(ids(rows));
        assertThat(messages)
                .allMatch(message ->
                        message.eventId().equals("event-" + message.headers().get("number")))
                .allMatch(message -> message.body().contains("{\"n\":" + number(message.eventId()) + "}"));
        Set<String> seen = new HashSet<>();
        Map<String, List<String>> firstArrivals = messages.stream()
                .filter(message -> message.key() != null && seen.add(message.eventId()))
                .collect(groupingBy(Received::key, mapping(Received::eventId, toList())));
        assertThat(firstArrivals)
                .isEqualTo(rows.stream()
                        .filter(row -> row.partitionKey() != null)
                        .collect(groupingBy(NewRow::partitionKey, mapping(NewRow::eventId, toList()))));
    }

    private RelayNode node(RelayTable table, Downstream downstream) {
        return closeLater(new RelayNode(table, downstream, Clock.systemUTC()));
    }

    private static List<NewRow> rows(String destination, int count) {
        return IntStream.range(0, count).mapToObj(n -> row(destination, n)).toList();
    }

    /** Every fifth has no key. */
    private static NewRow row(String destination, int n) {
        String key = n % 5 == 0 ? null : "order-" + n % KEYS;
        Map<String, String> headers = Map.of("number", Integer.toString(n));
        return new NewRow("event-" + n, "order.placed", destination, "{\"n\":" + n + "}", headers, key, null, false);
    }

    private static int number(String eventId) {
        return Integer.parseInt(eventId.substring("event-".length()));
    }

    private static Set<String> ids(List<NewRow> rows) {
        return rows.stream().map(NewRow::eventId).collect(toSet());
    }

    private static void awaitThat(Callable<Boolean> condition) {
        await().atMost(Duration.ofSeconds(60)).dontCatchUncaughtExceptions().until(condition);
    }
}
