package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.DataSubject;
import io.outboxee.EventEnvelope;
import io.outboxee.EventType;
import io.outboxee.IncompleteErasure;
import io.outboxee.OutboxFilter;
import io.outboxee.OutboxRow;
import io.outboxee.PermanentFailure;
import io.outboxee.Personal;
import io.outboxee.internal.row.ErasureMarks;
import io.outboxee.internal.row.InboundMarks;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.ReceivedRow;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.store.InboundStore;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.internal.subscription.Backfills;
import io.outboxee.internal.write.inbox.Verdict;
import io.outboxee.testing.TestDatabase;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What erasure does to the tables. The test kit's {@code PersonalValuesTest} has the rules for payloads. */
@OnEachDatabase
class ErasureTest extends SubscriptionContract {
    private static final String STREET = "Elm Street";

    @EventType("moved")
    public record Moved(
            @DataSubject String customerId, @Personal String street) {}

    @Test
    void rowsInEveryStateAndTheirCopiesLoseTheValuesAndTheErrors() {
        Listener search = Listener.named("search");
        Listener mail = quoting("mail").in("mail");
        TestNode node = node(search, mail).drain();
        publish(moved("copied", "ann"), moved("of-bob", "bob"));
        node.drain();
        publish(
                moved("pending", "ann"),
                moved("failed", "ann"),
                row("delayed", json("ann"), clock.instant().plusSeconds(60)));
        publish(row(
                "large",
                "{\"customerId\":\"ann\",\"street\":\"" + STREET + "x".repeat(9000) + "\",\"sum\":19.90}",
                null));
        fail("failed", "no such street: " + STREET);

        assertThat(erase("ann")).isEqualTo(5);

        assertThat(holdingTheStreet()).containsExactly("of-bob", "of-bob");
        assertThat(row("failed", "status, error_message")).containsExactly("FAILED", ErasureMarks.ERROR);
        assertThat(admin().event(id("large")).orElseThrow().payload())
                .contains("19.90")
                .hasSizeLessThan(100);
        assertThat(erase("ann")).isZero();
        node.drain();
        assertThat(search.calls)
                .filteredOn(event -> event.eventId().equals("pending"))
                .map(event -> event.payloadAs(Moved.class))
                .containsExactly(new Moved("ann", null));
        assertThat(row("delayed", "error_message")).containsOnlyNulls();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCallThatIsRunningBringsNothingBackAndLaterErrorsShow(boolean shared) {
        Listener erasing = Listener.doing(event -> {
            erase("ann");
            throw new PermanentFailure(
                    "cannot handle " + event.payloadAs(Moved.class).street());
        });
        TestNode node = (shared ? node(erasing, Listener.named("other").in("other")) : node(erasing)).drain();
        publish(moved("held", "ann"));

        node.drain();

        assertThat(erasing.calls.element().payload()).contains(STREET);
        assertThat(holdingTheStreet()).isEmpty();
        assertThat(admin().find(OutboxFilter.failed(), 9))
                .map(OutboxRow::error)
                .containsExactly(Optional.of(ErasureMarks.ERROR));
        admin().replay(id("held"));
        node.drain();
        assertThat(admin().find(OutboxFilter.failed(), 9).get(0).error().orElseThrow())
                .contains("cannot handle null");
    }

    @Test
    void theDatabaseFindsEverySpellingOfASubject() {
        String uuid = "3f2b8c1e-aaaa-4bbb-8ccc-0123456789ab";
        Map<String, List<String>> spellings = Map.of(
                "ann",
                List.of("\"ann\"", "\"\\u0061nn\""),
                "zoë/\"1_%[",
                List.of("\"zoë/\\\"1_%[\"", "\"zo\\u00eb\\/\\u00221_%[\""),
                "42",
                List.of("42", "\"42\"", " 42.0", "\n42", "4.2e+1", "[7,42]", "{\"value\":42}"),
                uuid,
                List.of("\"" + uuid + "\"", "\"" + uuid.toUpperCase(Locale.ROOT) + "\""));
        List<String> others = List.of("\"Ann\"", "\"anna\"", "420", "\"042\"", "null");
        Stream.concat(spellings.values().stream().flatMap(List::stream), others.stream())
                .forEach(subject -> db.insertAsLaraFly(
                        "moved", "{\"customer_id\":" + subject + ",\"STREET\":\"" + STREET + "\"}", "[]"));

        spellings.forEach((subject, stored) -> {
            try {
                assertThat(erase(" " + subject + " ")).as(subject).isEqualTo(stored.size());
            } catch (IncompleteErasure incomplete) {
                assertThat(incomplete.changedEvents()).isEqualTo(stored.size());
                assertThat(incomplete.eventsInDoubt().get("jdbc/test"))
                        .as("the list and the object, which are no String")
                        .hasSize(2);
            }
        });

        assertThat(holdingTheStreet()).hasSameSizeAs(others);
    }

    @Test
    void aRowOfLaraFlysKeepsTheIdThatItsPayloadGaveIt() {
        db.insertAsLaraFly("moved", json("ann"), "{\"tenant\":\"north\"}");
        OutboxRow before = admin().find(OutboxFilter.all(), 1).get(0);

        erase("ann");

        EventEnvelope after = admin().event(before.id()).orElseThrow();
        assertThat(after.eventId()).isEqualTo(before.eventId());
        assertThat(after.headers()).containsEntry("tenant", "north");
        assertThat(after.payloadAs(Moved.class)).isEqualTo(new Moved("ann", null));
    }

    @Test
    void aReceivedEventIsErasedAndNoRepeatOfItIsAmbiguous() throws SQLException {
        InboundStore inbound = node().store().inbound();
        inbound.storeOnce("crm", List.of(received("1", json("ann")), received("2", json("bob"))));

        assertThat(erase("ann")).isOne();

        List<ReceivedRow> stored = inbound.storeOnce(
                "crm",
                List.of(
                        received("1", json("ann")),
                        received("1", "{\"customerId\":\"ann\"}"),
                        received("2", "{\"customerId\":\"bob\"}")));
        assertThat(stored).map(each -> each.inboxId() + each.error()).containsExactly("2" + Verdict.AMBIGUITY);
        assertThat(holdingTheStreet()).containsExactly("2");
    }

    @Test
    void anUnreadableMessageIsEmptiedOnlyIfItIsCertainlyTheSubjects() throws SQLException {
        node().store()
                .inbound()
                .storeOnce(
                        "crm",
                        List.of(
                                unreadable("json", "{\"customer_id\": 42, "),
                                unreadable("xml", "<CustomerId>42</CustomerId>"),
                                unreadable("amount", "{\"customerId\":7,\"amount\":42,"),
                                unreadable("time", "{\"id\":42,\"at\":\"09:42:00\","),
                                unreadable("shared", "[{\"customerId\":42},{\"customerId\":7},"),
                                unreadable("listed", "{\"customerId\":[7,42],"),
                                unreadable("longer", "{\"customerId\":421,"),
                                unreadable("address", "From ann@example.com ")));

        assertIncomplete("42", 2, "time", "shared", "listed");
        assertThat(erase("ann@example.com")).isOne();
        assertThat(holdingTheStreet()).containsExactlyInAnyOrder("amount", "time", "shared", "listed", "longer");
        EventEnvelope emptied = admin().event(id("json")).orElseThrow();
        assertThat(emptied.payload()).isEqualTo("{}");
        assertThat(emptied.headers()).containsKey(InboundMarks.UNREADABLE);
    }

    @Test
    void aRowThatItsClassCannotReadIsReportedAsItMayKeepAValue() {
        TestNode node =
                node(Listener.named("search"), quoting("mail").in("mail")).drain();
        publish(row("wrapped", "{\"message\":" + json("ann") + "}", null), moved("plain", "ann"));
        node.drain();

        assertIncomplete("ann", 1, "wrapped");
        // The first discard takes only the copy that has failed.
        admin().discard(id("wrapped"));
        assertIncomplete("ann", 0, "wrapped");
        admin().discard(id("wrapped"));
        assertThat(erase("ann")).isZero();
        assertThat(holdingTheStreet()).isEmpty();
    }

    @Test
    void aStrangersUnreadableRowIsReportedOnlyIfItHasAnUnmistakableSubject() {
        publish(
                row("stranger", "{\"customerId\":7,\"floor\":42,\"road\":\"ann@example.com\"}", null),
                moved("own", "42"));

        assertThat(erase("42")).isOne();
        assertIncomplete("ann@example.com", 0, "stranger");
    }

    @Test
    void aCopyThatARebuildReplacesMeanwhileIsErasedToo() throws Exception {
        assumeTrue(target.database == TestDatabase.POSTGRESQL, "elsewhere, copying a row may lock it");
        Projection model = new Projection();
        TestNode node = model.on(
                        node(model.listener("view", "*"), Listener.named("mail").in("mail")))
                .drain();
        subscriptionsOf(node).pause("search");
        publish(moved("purged", "ann"));
        node.drain();
        db.update("DELETE FROM firefly_eda_outbox");
        publish(event("later"));
        node.engine.rebuilds().begin("search", Instant.EPOCH, clock.instant());
        node.engine.rebuilds().prepare("search", clock);
        clock.advance(Duration.ofSeconds(1));
        assertThat(node.engine.rebuilds().prepare("search", clock)).isTrue();

        CompletableFuture<Void> copied = new CompletableFuture<Void>().orTimeout(20, TimeUnit.SECONDS);
        CompletableFuture<Void> rewriting = new CompletableFuture<Void>().orTimeout(20, TimeUnit.SECONDS);
        FutureTask<?> rebuilding = new FutureTask<>(() -> new Backfills(watchedStore(sql -> {
                    if (sql.startsWith("DELETE FROM") && sql.contains("deliveries")) {
                        copied.complete(null);
                        rewriting.join();
                    }
                }))
                .step("search", clock.instant()));
        JdbcStore erasing = watchedStore(sql -> {
            if (sql.contains("AS failure") && sql.contains("deliveries") && !copied.isDone()) {
                new Thread(rebuilding).start();
                copied.join();
            } else if (sql.contains("SET payload")) {
                rewriting.complete(null);
            }
        });

        assertThat(admin(erasing, clock).erase("ann")).isOne();
        rebuilding.get();
        assertThat(copies("event_id")).containsExactly("purged");
        assertThat(holdingTheStreet()).isEmpty();
    }

    private JdbcStore watchedStore(Connections.Watcher watcher) {
        return new TestNode(Connections.watched(db.pool, watcher), target.strategy, clock).store();
    }

    private void assertIncomplete(String subject, long changed, String... inDoubt) {
        List<Long> ids = Stream.of(inDoubt).map(this::id).toList();
        assertThatThrownBy(() -> erase(subject))
                .hasMessageEndingWith(ids.toString())
                .hasMessageNotContaining(STREET)
                .isInstanceOfSatisfying(IncompleteErasure.class, incomplete -> {
                    assertThat(incomplete.changedEvents()).isEqualTo(changed);
                    assertThat(incomplete.eventsInDoubt()).isEqualTo(Map.of("jdbc/test", ids));
                });
    }

    private long erase(String subject) {
        return admin().erase(subject);
    }

    /** The event id of each row and copy that has it in any column. */
    private List<String> holdingTheStreet() {
        List<String> ids = new ArrayList<>();
        for (String table : List.of("outbox", "deliveries")) {
            List<List<String>> rows = db.rows("SELECT t.event_id, t.* FROM firefly_eda_" + table + " t");
            rows.stream().filter(row -> row.toString().contains(STREET)).forEach(row -> ids.add(row.get(0)));
        }
        return ids;
    }

    private static Listener quoting(String id) {
        return new Listener(id, "*", event -> {
            throw new PermanentFailure("cannot handle " + event.payload());
        });
    }

    private static String json(String customer) {
        return "{\"customerId\":\"" + customer + "\",\"street\":\"" + STREET + "\"}";
    }

    private static NewRow moved(String id, String customer) {
        return row(id, json(customer), null);
    }

    private static NewRow row(String id, String payload, Instant notBefore) {
        return new NewRow(id, "moved", "things", payload, Map.of(), null, notBefore, false);
    }

    private static ReceivedRow received(String id, String payload) {
        return new ReceivedRow(
                id,
                new NewRow(id, "moved", "things", payload, Map.of(InboundMarks.RECEIVED, "crm"), null, null, false));
    }

    private static ReceivedRow unreadable(String id, String start) {
        String reason = "invalid JSON near " + STREET;
        String body = Base64.getEncoder().encodeToString((start + STREET).getBytes(StandardCharsets.UTF_8));
        return new ReceivedRow(
                id,
                new NewRow(
                        id,
                        "outbox.unreadable",
                        "things",
                        RowJson.ofHeaders(Map.of(InboundMarks.UNREADABLE, reason, ReceivedRow.BODY_MEMBER, body)),
                        Map.of(InboundMarks.RECEIVED, "crm", InboundMarks.UNREADABLE, reason),
                        null,
                        null,
                        false));
    }
}
