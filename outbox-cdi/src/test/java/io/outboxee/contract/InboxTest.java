package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.EventEnvelope;
import io.outboxee.OutboxFilter;
import io.outboxee.internal.consume.Invocation;
import io.outboxee.internal.consume.listener.ListenerSubscriber;
import io.outboxee.internal.consume.listener.Repeats;
import io.outboxee.internal.row.InboundMarks;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.ReceivedRow;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.row.TypePatterns;
import io.outboxee.internal.store.InboundStore;
import io.outboxee.internal.write.inbox.Identity;
import io.outboxee.internal.write.inbox.Sighting;
import io.outboxee.internal.write.inbox.Verdict;
import io.outboxee.testing.TestDatabase;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an idempotent listener hears of events that share an id. */
@OnEachDatabase
class InboxTest extends SubscriptionContract {

    private static final String SEAT_1 = "{\"seat\":\"A1\"}";
    private static final String SEAT_2 = "{\"seat\":\"A2\"}";

    private final List<String> heard = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(strings = {"e", "other"})
    void anEntryIsMissedOnceTheDatabaseHasEndedItsTransaction(String idOfAnEarlierEvent) throws SQLException {
        try (Transaction transaction = begin()) {
            transaction.store().enterInInbox("stock", List.of(seen(idOfAnEarlierEvent, "placed", SEAT_1, 1)));
            transaction.connection().commit();
        }
        Sighting paid = seen("e", "paid", SEAT_1, 2);
        try (Transaction transaction = begin();
                Statement listeners = transaction.connection().createStatement()) {
            transaction.store().enterInInbox("stock", List.of(paid));
            assertThat(transaction.store().stillHasInInbox("stock", paid)).isTrue();

            if (target.database == TestDatabase.POSTGRESQL) {
                assertThatThrownBy(() -> listeners.execute("SELECT 1 / 0")).isInstanceOf(SQLException.class);
                assertThatThrownBy(() -> transaction.store().stillHasInInbox("stock", paid))
                        .isInstanceOf(SQLException.class);
            } else {
                // The others do this to the victim of a deadlock, and then go on in a new transaction.
                transaction.connection().rollback();
                assertThat(transaction.store().stillHasInInbox("stock", paid)).isFalse();
            }
        }
    }

    @Test
    void twoTypesUnderOneIdAreBothHeardOnce() {
        publish(booking("placed", SEAT_1), booking("paid", SEAT_1), booking("paid", SEAT_1), booking("placed", SEAT_1));

        pass(5, node(new Idempotent("default", 1)));

        assertThat(heard).containsExactly("placed A1", "paid A1");
        assertThat(admin().find(OutboxFilter.failed(), 10)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"default", "mail"})
    void anEventRescheduledAfterItsDeliveryIsHeardAgain(String subscription) {
        TestNode node = node(new Idempotent(subscription, 1), Listener.named("other"));
        for (String seat : List.of(SEAT_1, SEAT_1, SEAT_2)) {
            NewRow reminder = new NewRow(
                    "e", "remind", "d", seat, Map.of(), null, clock.instant().plusSeconds(4), false);
            publish(reminder, reminder);
            pass(10, node);
        }

        assertThat(heard).containsExactly("remind A1", "remind A1", "remind A2");
        assertThat(node.failures).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"default,1", "default,10", "mail,1", "mail,10"})
    void anotherPayloadFailsAsAmbiguousAndAReplayDeliversItOnce(String subscription, int batch) {
        TestNode node = node(new Idempotent(subscription, batch), Listener.named("other"))
                .drain();
        NewRow bystander = new NewRow("f", "other", "d", SEAT_1, Map.of(), null, null, false);
        publish(booking("placed", SEAT_1), booking("paid", SEAT_1), booking("paid", SEAT_2), bystander);
        pass(10, node);

        assertThat(heard).containsExactlyInAnyOrder("placed A1", "paid A1", "other A1");
        assertThat(admin().find(OutboxFilter.failed(), 10))
                .singleElement()
                .satisfies(row -> assertThat(row.error().orElseThrow())
                        .contains("ambiguous", "Replay")
                        .doesNotContain("A2"));

        assertThat(admin().replay(OutboxFilter.failed())).isOne();
        publish(booking("paid", SEAT_2), booking("paid", SEAT_1));
        pass(10, node);

        assertThat(heard).hasSize(4).endsWith("paid A2");
        assertThat(admin().find(OutboxFilter.failed(), 10)).isEmpty();
    }

    @Test
    void eventsWithTheirOwnDueTimesShareABatch() {
        Listener listener = Listener.named("listener").inBatchesOf(10);
        publish(
                delayed("a", clock.instant().minusSeconds(1)),
                delayed("b", clock.instant().minusSeconds(2)));
        TestNode node = node(listener);
        node.concurrency = 1;

        pass(5, node);

        assertThat(listener.batches).containsExactly(List.of("a", "b"));
    }

    @Test
    void rowsOfPhpWhoseEventIdIsAConcertAreBothHeard() {
        db.insertAsLaraFly("booked", "{\"eventId\":42,\"seat\":\"A1\"}", "[]");
        db.insertAsLaraFly(
                "booked", "{\"eventId\":42,\"seat\":\"A2\",\"occurredAt\":null,\"x\":[{\"occurredAt\":1}]}", "[]");
        for (String time : List.of("09:30", "09:31")) {
            db.insertAsLaraFly(
                    "paid",
                    "{\"a\":{\"b\":[]},\"eventId\":42,\"seat\":\"A3\",\"occurredAt\":{\"date\":\"" + time + "\"}}",
                    "[]");
        }

        pass(5, node(new Idempotent("default", 1)));

        assertThat(heard).containsExactlyInAnyOrder("booked A1", "booked A2", "paid A3");
        assertThat(db.count("status = 'PUBLISHED'")).isEqualTo(4);
    }

    @Test
    void theSameRowIsARepeatWhateverBecameOfItsPayload() throws SQLException {
        assertThat(enter(seen("e", "t", SEAT_1, 1), seen("e", "t", SEAT_2, 1), seen("e", "t", SEAT_2, 2)))
                .containsExactly(Verdict.NEW, Verdict.REPEAT, Verdict.AMBIGUOUS);
    }

    @Test
    void anIdWithoutAnIdentityMatchesByItselfEitherWay() throws SQLException {
        enter(Sighting.ofId("bare"), seen("known", "t", SEAT_1, 1));

        assertThat(enter(seen("bare", "t", SEAT_1, 2), seen("bare", "u", SEAT_2, 3), Sighting.ofId("known")))
                .containsOnly(Verdict.REPEAT);
    }

    @Test
    void manyEventsGoInAtOnceWithoutSpoilingTheTransaction() throws SQLException {
        enter(seen("e7", "t", SEAT_1, 7), seen("e1400", "t", SEAT_1, 1400));
        List<Sighting> many = Stream.of("t", "u")
                .flatMap(type -> IntStream.range(0, 1500).mapToObj(i -> seen("e" + i, type, SEAT_1, i)))
                .toList();

        try (Transaction transaction = begin()) {
            transaction.store().insert(List.of(event("before")));
            List<Verdict> verdicts = transaction.store().enterInInbox("stock", many);
            assertThat(IntStream.range(0, many.size()).filter(i -> verdicts.get(i) != Verdict.NEW))
                    .containsExactly(7, 1400);
            assertThat(transaction.store().enterInInbox("stock", many)).containsOnly(Verdict.REPEAT);
            assertThat(transaction.store().enterInInbox("mail", many.subList(0, 2)))
                    .containsOnly(Verdict.NEW);
            transaction.connection().commit();
        }

        assertThat(db.column("SELECT COUNT(*) FROM firefly_eda_inbox")).containsExactly("3002");
        assertThat(db.count("1 = 1")).isOne();
    }

    @Test
    void anEntryThatWasCommittedAfterTheTransactionsFirstReadIsSeen() throws SQLException {
        assumeTrue(overlapsTransactions());
        try (Transaction late = begin();
                Statement statement = late.connection().createStatement()) {
            statement.execute("SELECT COUNT(*) FROM firefly_eda_inbox");
            enter(seen("e", "placed", SEAT_1, 1));

            assertThat(late.store().enterInInbox("stock", List.of(seen("e", "paid", SEAT_1, 2))))
                    .containsExactly(Verdict.NEW);
        }
    }

    @Test
    void workersThatRaceUnderOneIdEachGetTheirAnswer() throws Exception {
        List<Callable<Verdict>> calls = new ArrayList<>();
        for (int i = 0; i < 120; i++) {
            Sighting event = seen("e" + i / 12, "type" + i % 6, SEAT_1, i);
            calls.add(() -> enter(event).get(0));
        }
        clock.advance(Duration.ofSeconds(1));
        ExecutorService workers = Executors.newFixedThreadPool(6);
        List<Verdict> verdicts = new ArrayList<>();
        try {
            for (Future<Verdict> call : workers.invokeAll(calls)) {
                verdicts.add(call.get());
            }
        } finally {
            workers.shutdown();
        }

        assertThat(Collections.frequency(verdicts, Verdict.NEW)).isEqualTo(60);
        assertThat(Collections.frequency(verdicts, Verdict.REPEAT)).isEqualTo(60);
    }

    @Test
    void retentionKeepsWhatALaterEventOfTheSameIdIsFoundBy() throws SQLException {
        enter(seen("e", "placed", SEAT_1, 1), seen("e", "paid", SEAT_1, 2), seen("old", "t", SEAT_1, 3));
        clock.advance(Duration.ofDays(10));
        enter(seen("e", "paid", SEAT_2, 4));

        assertThat(admin().purgeInbox(Duration.ofDays(5))).isOne();
        assertThat(enter(seen("e", "paid", SEAT_2, 5))).containsExactly(Verdict.REPEAT);

        publish(booking("paid", SEAT_2));
        clock.advance(Duration.ofDays(10));
        assertThat(admin().purgeInbox(Duration.ofDays(5)))
                .as("while a row with that id is unfinished")
                .isZero();

        pass(5, node(Listener.named("listener")));
        assertThat(admin().purgeInbox(Duration.ofDays(5))).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"default", "mail"})
    void anAmbiguousMessageIsStoredAsFailedInItsKeysOrderAndOneReplayDeliversIt(String subscription)
            throws SQLException {
        TestNode node =
                node(new Idempotent(subscription, 1), Listener.named("other")).drain();
        List<ReceivedRow> messages =
                List.of(received("placed", SEAT_1), received("placed", SEAT_2), received("paid", SEAT_1));
        InboundStore inbound = node.store().inbound();

        assertThat(inbound.storeOnce("billing", messages))
                .extracting(ReceivedRow::error)
                .containsExactly(null, Verdict.AMBIGUITY, null);
        assertThat(inbound.storeOnce("billing", messages)).isEmpty();
        pass(10, node);
        assertThat(heard).containsExactly("placed A1");

        admin().replay(OutboxFilter.failed());
        pass(10, node);

        assertThat(heard).containsExactly("placed A1", "placed A2", "paid A1");
        assertThat(admin().find(OutboxFilter.failed(), 10)).isEmpty();
    }

    @Test
    void aReceivedEventIsNoRepeatOfALocalOne() throws SQLException {
        publish(booking("placed", SEAT_1));
        node().store().inbound().storeOnce("billing", List.of(received("placed", SEAT_1)));

        pass(5, node(new Idempotent("default", 1)));

        assertThat(heard).containsExactly("placed A1", "placed A1");
    }

    private static NewRow booking(String type, String payload) {
        return new NewRow("e", type, "d", payload, Map.of(), "k", null, false);
    }

    private static ReceivedRow received(String type, String payload) {
        return new ReceivedRow(
                "e", new NewRow("e", type, "d", payload, Map.of(InboundMarks.RECEIVED, "billing"), "k", null, false));
    }

    private static Sighting seen(String id, String type, String payload, long outboxId) {
        return new Sighting(id, Identity.of(type, id, Map.of(), payload), outboxId);
    }

    private List<Verdict> enter(Sighting... events) throws SQLException {
        try (Transaction transaction = begin()) {
            List<Verdict> verdicts = transaction.store().enterInInbox("stock", List.of(events));
            transaction.connection().commit();
            return verdicts;
        }
    }

    /** An idempotent listener whose transaction is a plain JDBC one. */
    private final class Idempotent extends ListenerSubscriber {

        private final String subscription;
        private final int batch;

        Idempotent(String subscription, int batch) {
            this.subscription = subscription;
            this.batch = batch;
        }

        @Override
        public String id() {
            return "stock";
        }

        @Override
        public String subscription() {
            return subscription;
        }

        @Override
        public int batchSize() {
            return batch;
        }

        @Override
        public TypePatterns types() {
            return TypePatterns.of(List.of("*"));
        }

        @Override
        protected void handle(Invocation call) throws SQLException {
            try (Transaction transaction = begin()) {
                Repeats.Fresh<EventEnvelope> fresh = Repeats.leaveOut(call, call.events(), events -> {
                    try {
                        return transaction.store().enterInInbox(id(), events);
                    } catch (SQLException failure) {
                        throw new IllegalStateException(failure);
                    }
                });
                transaction.connection().commit();
                fresh.items()
                        .forEach(event -> heard.add(event.eventType() + " "
                                + RowJson.scalars(event.payload()).get("seat")));
            }
        }
    }
}
