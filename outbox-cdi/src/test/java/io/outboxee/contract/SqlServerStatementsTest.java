package io.outboxee.contract;

import static io.outboxee.contract.Contract.event;
import static io.outboxee.contract.Contract.events;
import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.OutboxFilter;
import io.outboxee.OutboxRow;
import io.outboxee.Subscriptions;
import io.outboxee.internal.admin.Fate;
import io.outboxee.internal.admin.Match;
import io.outboxee.internal.admin.StoreAdmin;
import io.outboxee.internal.config.ClaimStrategy;
import io.outboxee.internal.config.SchemaMode;
import io.outboxee.internal.row.Change;
import io.outboxee.internal.row.InboundMarks;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.ReceivedRow;
import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.ClaimRange;
import io.outboxee.internal.store.ClaimRequest;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.jdbc.JdbcStore;
import io.outboxee.internal.store.jdbc.dialect.Dialect;
import io.outboxee.internal.subscription.registry.Registry;
import io.outboxee.spi.SendResult;
import io.outboxee.testing.TestClock;
import io.outboxee.testing.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.apache.shardingsphere.sql.parser.autogen.SQLServerStatementLexer;
import org.apache.shardingsphere.sql.parser.autogen.SQLServerStatementParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Puts every statement of the SQL Server dialect through a T-SQL grammar. That checks syntax and nothing else. */
class SqlServerStatementsTest {

    private static final Pattern HINTS = Pattern.compile("WITH \\([A-Z, ]+\\)");
    private static final Pattern SEEK_HINTS = Pattern.compile("(, )?(FORCESEEK|INDEX\\(\\w+\\))");

    private final TestClock clock = new TestClock();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "AUTO | true | UPDLOCK, READPAST, ROWLOCK, FORCESEEK",
                "OPTIMISTIC_LEASE | false | READPAST, ROWLOCK, FORCESEEK",
                "OPTIMISTIC_LEASE | true | FORCESEEK"
            })
    void everyStatementParses(ClaimStrategy strategy, boolean rowVersions, String hints) throws SQLException {
        try (Db db = new Db(TestDatabase.H2)) {
            SqlServerStandIn server = new SqlServerStandIn(db.pool, rowVersions);
            TestNode node = new TestNode(server.dataSource(), strategy, clock, Listener.failingOn("bad"));
            node.schema = SchemaMode.MIGRATE;
            node.batchSize = 1000;
            node.relay = new Relay(
                    "default", "big", batch -> Collections.nCopies(batch.size(), SendResult.deferred("full")));

            exercise(node);

            assertThat(db.count("status = 'PUBLISHED'")).isEqualTo(1501);
            assertThat(server.statements)
                    .anyMatch(sql -> sql.contains("WITH (" + hints + ", INDEX(firefly_eda_outbox_claim_idx))"));
            assertHintsAreSafe(server.statements);
            // The one statement that the grammar lacks.
            assertThat(server.statements.remove("SET LOCK_TIMEOUT 2000")).isTrue();
            assertThat(server.statements).allSatisfy(sql -> {
                assertThat(syntaxErrors(digestible(sql))).as(sql).isEmpty();
                assertThat(sql.chars().filter(c -> c == '?').count())
                        .as("parameters")
                        .isLessThan(2100);
            });
        }
    }

    @Test
    void everyStatementOfAnOperatorParses() throws SQLException {
        try (Db db = new Db(TestDatabase.H2)) {
            SqlServerStandIn server = new SqlServerStandIn(db.pool, false);
            TestNode node = new TestNode(server.dataSource(), ClaimStrategy.AUTO, clock, Listener.failingOn("bad"));
            node.schema = SchemaMode.MIGRATE;
            JdbcStore store = node.store();
            store.prepare();
            store.insert(List.of(event("good"), event("bad", "k"), event("behind", "k")));
            store.firstTime("s", "good");
            node.drain();
            db.insertAsLaraFly("OrderPlaced", "{}", "{}");
            clock.advance(Duration.ofSeconds(1));
            server.statements.clear();

            operate(AdminContract.admin(store, clock));
            Map<String, String> marked = Map.of(InboundMarks.UNREADABLE, "why");
            NewRow wrapper = new NewRow("unreadable", "t", "d", "{}", marked, null, null, false);
            store.inbound().storeOnce("in", List.of(new ReceivedRow("a", wrapper), new ReceivedRow("b", event("b"))));
            store.insert(List.of(Contract.delayed("delayed", clock.instant().plusSeconds(60))));
            assertThat(store.cancel("delayed", clock.instant())).isTrue();
            store.insert(List.of(
                    ScheduleTest.scheduled("time-out", "j", clock.instant().plusSeconds(1))));
            clock.advance(Duration.ofSeconds(2));
            Subscriptions subscriptions = AdminContract.subscriptionsOf(node.drain());
            assertThat(subscriptions.awaitEvent("default", "time-out", Duration.ZERO))
                    .isTrue();
            assertThat(subscriptions.awaitKey("default", "j", Duration.ZERO)).isTrue();
            db.insertAsLaraFly("moved", "{\"customerId\":42,\"street\":\"Elm Street\"}", "{}");
            assertThat(AdminContract.admin(store, clock).erase("42")).isOne();

            assertThat(server.statements)
                    .isNotEmpty()
                    .allSatisfy(sql ->
                            assertThat(syntaxErrors(digestible(sql))).as(sql).isEmpty());
        }
    }

    @Test
    void everyStatementForSubscriptionsParses() throws SQLException {
        try (Db db = new Db(TestDatabase.H2)) {
            SqlServerStandIn server = new SqlServerStandIn(db.pool, false);
            Listener bad = Listener.failingOn("bad");
            TestNode before = new TestNode(server.dataSource(), ClaimStrategy.AUTO, clock, bad);
            TestNode node = new TestNode(
                    server.dataSource(),
                    ClaimStrategy.AUTO,
                    clock,
                    bad,
                    Listener.named("mail").in("mail"));
            before.schema = SchemaMode.MIGRATE;
            node.schema = SchemaMode.MIGRATE;
            JdbcStore store = node.store();
            store.prepare();
            store.insert(List.of(event("good"), event("bad", "k"), event("behind", "k")));
            store.firstTime("s", "good");
            before.drain();
            server.statements.clear();

            node.run(Duration.ofSeconds(2), clock);
            db.insertAsLaraFly("OrderPlaced", "{}", "{}");
            node.drain();
            operateSubscriptions(AdminContract.subscriptionsOf(node), store);

            assertThat(node.engine.status().error()).isNull();
            assertThat(server.statements).anyMatch(sql -> sql.matches("INSERT INTO \\S*firefly_eda_deliveries .*"));
            assertHintsAreSafe(server.statements);
            // The grammar lacks this setting.
            server.statements.remove("SET LOCK_TIMEOUT 2000");
            assertThat(server.statements)
                    .allSatisfy(sql ->
                            assertThat(syntaxErrors(digestible(sql))).as(sql).isEmpty());
        }
    }

    private void operateSubscriptions(Subscriptions subscriptions, JdbcStore store) throws SQLException {
        StoreAdmin admin = AdminContract.admin(store, clock);
        OutboxFilter failed = OutboxFilter.failed().withSubscription("default");
        assertThat(admin.counts().failed()).isOne();
        assertThat(admin.find(failed.withPartitionKey("k").withErrorContaining("no good"), 10))
                .hasSize(1);
        assertThat(admin.find(OutboxFilter.all().withEventId("bad").withCausedBy("x"), 10))
                .isEmpty();
        assertThat(admin.finder()
                        .errors(IdSpan.newestFirst(failed), windows -> windows < 1)
                        .found())
                .hasSize(1);
        assertThat(admin.finder().blockedKeys(10, name -> true)).hasSize(1);

        assertThat(admin.replay(failed)).isOne();
        assertThat(admin.discard(failed.withStatus(OutboxRow.Status.PENDING))).isEqualTo(2);
        assertThat(admin.purgeInbox(Duration.ZERO)).isOne();
        assertThat(admin.repairer().fates(List.of(new Match(1, Status.FAILED, List.of(RowRef.inOutbox(1))))))
                .containsOnlyKeys(Fate.FINISHED);
        subscriptions.pause("mail");
        assertThat(subscriptions.backfill("mail", Instant.EPOCH)).isEqualTo(4);
        assertThat(subscriptions.remove("mail")).isEqualTo(4);
    }

    private void operate(StoreAdmin admin) throws SQLException {
        OutboxFilter all = OutboxFilter.all();
        OutboxFilter narrow = OutboxFilter.failed()
                .withPartitionKey("k")
                .withEventType("thing.happened")
                .withStoredFrom(Instant.EPOCH)
                .withStoredBefore(clock.instant());
        assertThat(admin.counts().published()).isOne();
        assertThat(admin.find(all, 10)).hasSize(4);
        assertThat(admin.find(narrow, 10)).hasSize(1);
        assertThat(admin.find(narrow.withEventId("bad"), 10)).hasSize(1);
        assertThat(admin.finder()
                        .errors(IdSpan.newestFirst(all), windows -> windows < 1)
                        .found())
                .hasSize(1);
        assertThat(admin.finder().blockedKeys(10, name -> true)).hasSize(1);
        assertThat(admin.replay(all)).isOne();
        assertThat(admin.discard(all.withStatus(OutboxRow.Status.PENDING).withEventId("bad")))
                .isOne();
        assertThat(admin.purgePublished(Duration.ZERO)).isOne();
        assertThat(admin.purgeInbox(Duration.ZERO)).isOne();
    }

    private static void assertHintsAreSafe(Set<String> statements) {
        // A hint that no plan can follow is error 8622. A seek needs the index's first column, and a filtered index
        // needs its filter.
        assertThat(statements)
                .filteredOn(sql -> sql.contains("FORCESEEK"))
                .isNotEmpty()
                .allMatch(Pattern.compile("FORCESEEK\\S*( \\S+\\))? WHERE (id|status|subscription|subscriber) (=|IN) ")
                        .asPredicate());
        assertThat(statements).noneMatch(sql -> sql.matches("(?s)CREATE .*INDEX .*\\sWHERE\\s.*"));
        // A claim must read a column that its index lacks. Otherwise it locks only the index's keys, and another
        // claim's probe by id takes its rows for free.
        assertThat(statements)
                .filteredOn(sql -> sql.matches(".*UPDLOCK, READPAST.*_claim_idx.*"))
                .allMatch(sql -> sql.contains("event_id"));
    }

    @ParameterizedTest
    @CsvSource({"2627, 42000, DUPLICATE", "2601, 23000, DUPLICATE", "2628, S0001, BAD_TEXT", "8152, 22001, BAD_TEXT"})
    void aFailureIsKnownByItsNumberWhateverStateTheDriverGivesIt(int code, String state, Dialect.Failure kind)
            throws SQLException {
        try (Db db = new Db(TestDatabase.H2)) {
            TestNode node = new TestNode(new SqlServerStandIn(db.pool, true).dataSource(), ClaimStrategy.AUTO, clock);

            assertThat(node.store().database().dialect().classify(new SQLException("refused", state, code)))
                    .isEqualTo(kind);
        }
    }

    @Test
    void theGrammarRefusesOtherDialects() {
        assertThat(syntaxErrors("SELECT id FROM t ORDER BY id LIMIT 5")).isNotEmpty();
        assertThat(syntaxErrors("SELECT id FROM t FOR UPDATE SKIP LOCKED")).isNotEmpty();
        assertThat(syntaxErrors("INSERT INTO t (a) VALUES (1) ON CONFLICT DO NOTHING"))
                .isNotEmpty();
    }

    private void exercise(TestNode node) throws SQLException {
        JdbcStore store = node.store();
        store.prepare();
        store.insert(List.of(event("suspect", "s")));
        Instant now = clock.instant();
        ClaimRequest dying = new ClaimRequest("dying", 1, 0, 1, now, now, ClaimRange.ALL, Map.of());
        Contract.claims(store).claim(dying);
        Contract.claims(store).abandon(dying);
        Contract.claims(store).claim(dying);
        store.table(Registry.OUTBOX).inTransaction(rows -> rows.renew("dying", List.of(1L, 2L), Change.waitUntil(now)));
        clock.advance(Duration.ofSeconds(1));

        store.insert(List.of(event("bad", "blocked"), event("behind", "blocked")));
        store.insert(List.of(
                new NewRow("big", "big", "d", "[\"" + "x".repeat(20_000) + "\"]", Map.of(), null, null, false)));
        store.insert(events("hot", 1100, "hot"));
        for (int i = 0; i < 400; i++) {
            store.insert(List.of(event("e" + i, "key" + i)));
        }
        node.drain();
        clock.advance(Duration.ofSeconds(31));
        node.drain();

        assertThat(node.engine.status().error()).isNull();
        assertThat(store.subscriptions()
                        .backlogs(SubscriptionStore.ALL, clock.instant())
                        .outbox()
                        .failed())
                .isOne();
        assertThat(store.subscriptions().backlogs(5, clock.instant()).outbox().failed())
                .isOne();
        assertThat(List.of(store.firstTime("s", "e"), store.firstTime("s", "e")))
                .containsExactly(true, false);
    }

    /** The grammar is slow on long repeats, lacks the hints for indexes, and wants the others without commas. */
    private static String digestible(String sql) {
        String shortened = Arrays.stream(sql.split(" UNION ALL ")).limit(4).collect(Collectors.joining(" UNION ALL "));
        String unhinted = SEEK_HINTS.matcher(shortened).replaceAll("").replace(" WITH ()", "");
        return HINTS.matcher(unhinted.replace(",?,?,?,?", "").replace("PUBLIC.", "[shop].[dbo]."))
                .replaceAll(hints -> hints.group().replace(",", ""));
    }

    private static List<String> syntaxErrors(String sql) {
        List<String> errors = new ArrayList<>();
        BaseErrorListener collect = new BaseErrorListener() {
            @Override
            public void syntaxError(
                    Recognizer<?, ?> by, Object symbol, int line, int column, String message, RecognitionException e) {
                errors.add(column + ": " + message);
            }
        };
        SQLServerStatementLexer lexer = new SQLServerStatementLexer(CharStreams.fromString(sql));
        SQLServerStatementParser parser = new SQLServerStatementParser(new CommonTokenStream(lexer));
        for (Recognizer<?, ?> recognizer : List.<Recognizer<?, ?>>of(lexer, parser)) {
            recognizer.removeErrorListeners();
            recognizer.addErrorListener(collect);
        }
        parser.execute();
        if (parser.getCurrentToken().getType() != Token.EOF) {
            errors.add("text left over at " + parser.getCurrentToken());
        }
        return errors;
    }
}
