package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.spi.SendResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The engine's half of the relay, on every database, with an application's own downstream. */
@OnOneTarget
class BrokerOutageTest extends Contract {

    private final List<String> accepted = new ArrayList<>();
    private final List<String> statements = new ArrayList<>();
    private Function<EventEnvelope, SendResult> broker = event -> SendResult.unavailable("no route");

    @Test
    void eventsWaitForTheBrokerAndHoldUpNoListener() {
        Listener listener = Listener.named("listener");
        TestNode node = relaying(listener);
        publish(events("k", 150, "key"));
        publish(events("e", 300, null));

        run(node, 20);
        statements.clear();
        run(node, 60);

        assertThat(statements)
                .filteredOn(sql -> sql.matches("UPDATE \\S*firefly_eda_deliveries .*"))
                .hasSizeBetween(3, 40);
        assertThat(listener.ids()).hasSize(450).doesNotHaveDuplicates();
        assertThat(db.column(
                        "SELECT subscription FROM firefly_eda_deliveries WHERE status = 'PENDING' AND attempts = 0"))
                .hasSize(450)
                .containsOnly("relay");
        assertThat(node.engine.status().relayOutage()).isEqualTo("no route");
        assertThat(node.engine.status().error()).isNull();

        broker = event -> SendResult.accepted();
        run(node, 20);

        assertThat(accepted).hasSize(450).doesNotHaveDuplicates();
        assertThat(accepted).filteredOn(id -> id.startsWith("k")).isEqualTo(ids(events("k", 150, "key")));
        assertThat(listener.ids()).hasSize(450).doesNotHaveDuplicates();
        assertThat(node.engine.status().relayOutage()).isNull();
    }

    @ParameterizedTest
    @CsvSource({"1, 40", "60, 10"})
    void onlyAQuickBrokerGetsSeveralClaimsAtOnce(int millisPerEvent, int largestBatch) {
        List<Integer> sizes = new ArrayList<>();
        TestNode node = node();
        node.batchSize = 10;
        node.largestClaim = 1000;
        node.relay = new Relay(batch -> {
            sizes.add(batch.size());
            node.runTasks();
            clock.advance(Duration.ofMillis((long) millisPerEvent * batch.size()));
            return Collections.nCopies(batch.size(), SendResult.accepted());
        });
        publish(events("e", 200, null));

        node.drain();

        assertThat(db.count("status = 'PUBLISHED'")).isEqualTo(200);
        assertThat(Collections.max(sizes)).isEqualTo(largestBatch);
    }

    @Test
    void anotherNodeSendsWhatADeadOnePutOff() {
        TestNode survivor = relaying().drain();
        publish(events("e", 250, null));
        relaying().drain();
        broker = event -> SendResult.accepted();

        run(survivor, 32);

        assertThat(accepted).hasSize(250);
    }

    @Test
    void oneUnavailableDestinationDoesNotStopTheOthers() {
        TestNode node = relaying();
        publish(events("e", 20, null));
        node.drain();
        broker = event -> event.eventId().equals("e0") ? SendResult.unavailable("no leader") : SendResult.accepted();

        run(node, 5);

        assertThat(accepted).hasSize(19);
        assertThat(row("e0", "status, attempts")).containsExactly("PENDING", "0");
    }

    @Test
    void manyRowsOfAnUnavailableDestinationDoNotHideThoseAfterThem() {
        TestNode node = relaying();
        node.batchSize = 10;
        publish(event("first"));
        publish(events("dead", 9, null));
        node.drain();
        publish(events("dead-too", 21, null));
        publish(events("live", 60, null));
        node.drain();

        broker = event ->
                event.eventId().startsWith("dead") ? SendResult.unavailable("no leader") : SendResult.accepted();
        for (int i = 0; i < 30; i++) {
            clock.advance(Duration.ofSeconds(11));
            publish(event("fresh" + i));
            node.drain();
        }

        assertThat(accepted).filteredOn(id -> id.startsWith("live")).hasSize(60);
        assertThat(db.count("attempts > 0")).isZero();
    }

    @Test
    void eventsForARelayThatWasRemovedFailInSight() {
        publish(event("e"));
        relaying().drain();

        run(node(Listener.named("listener")), 60);

        assertThat(db.rows("SELECT status, error_message FROM firefly_eda_deliveries"))
                .singleElement()
                .asString()
                .contains("FAILED", "owed to a relay");
    }

    @Test
    void aDownstreamThatThrowsSlowlySendsNothingPastItsLease() {
        List<String> sentLate = new ArrayList<>();
        Instant leaseEnds = clock.instant().plus(TestNode.LEASE);
        publish(events("e", 10, null));
        TestNode node = node();
        node.relay = new Relay(batch -> {
            if (!clock.instant().isBefore(leaseEnds)) {
                sentLate.add(batch.get(0).eventId());
            }
            clock.advance(Duration.ofSeconds(100));
            throw new IllegalStateException("timed out");
        });

        node.stepUntil(() -> !clock.instant().isBefore(leaseEnds));

        assertThat(sentLate).isEmpty();
    }

    @Test
    void aRefusalOrAThrowFailsThatEventAlone() {
        broker = event -> switch (event.eventId()) {
            case "refused" -> SendResult.rejected("too large");
            case "thrown" -> throw new IllegalStateException("cannot encode");
            default -> SendResult.accepted();
        };
        publish(event("refused", "a"), event("behind", "a"), event("thrown"), event("good", "b"));

        relaying().drain();

        assertThat(accepted).containsOnly("good");
        assertThat(row("good", "status, attempts")).containsExactly("PUBLISHED", "0");
        assertThat(row("refused", "status, error_message")).containsExactly("FAILED", "firefly.eda.relay: too large");
        assertThat(row("thrown", "status, attempts")).containsExactly("FAILED", "3");
        assertThat(row("behind", "status, attempts")).containsExactly("PENDING", "0");
    }

    @Test
    void keepsLaraFlysRowsOfOneKeyInSeparateBatches() {
        broker = event -> SendResult.accepted();
        db.insertAsLaraFly("t", "{\"eventId\": \"a\", \"occurredAt\": 1}", "{\"partition_key\": \"k\"}");
        db.insertAsLaraFly("t", "{\"eventId\": \"b\", \"occurredAt\": 1}", "{\"partition_key\": \"k\"}");

        relaying().drain();

        assertThat(accepted).containsExactly("a", "b");
        assertThat(db.count("status = 'PUBLISHED'")).isEqualTo(2);
    }

    private TestNode relaying(Subscriber... listeners) {
        TestNode node = node(listeners);
        node.dataSource = Connections.watched(db.pool, statements::add);
        node.relay = new Relay(this::send);
        return node;
    }

    private List<SendResult> send(List<EventEnvelope> events) {
        List<String> keys = events.stream()
                .map(EventEnvelope::partitionKey)
                .flatMap(Optional::stream)
                .toList();
        if (keys.stream().distinct().count() < keys.size()) {
            accepted.add("a batch with one key twice");
        }
        List<SendResult> results = events.stream().map(broker).toList();
        for (int i = 0; i < events.size(); i++) {
            if (results.get(i).status() == SendResult.Status.ACCEPTED) {
                accepted.add(events.get(i).eventId());
            }
        }
        return results;
    }

    private void run(TestNode node, int seconds) {
        for (int i = 0; i < seconds; i++) {
            node.drain();
            clock.advance(Duration.ofSeconds(1));
        }
    }
}
