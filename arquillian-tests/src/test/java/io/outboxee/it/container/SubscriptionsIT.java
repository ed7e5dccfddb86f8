package io.outboxee.it.container;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.container.subscribed.Daybook;
import io.outboxee.it.container.subscribed.Desk;
import io.outboxee.it.container.subscribed.Misnamed;
import io.outboxee.it.container.subscribed.Office;
import io.outboxee.it.container.subscribed.Office.Mail;
import io.outboxee.it.harness.Application;
import io.outboxee.it.harness.Database;
import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.OnOneServer;
import io.outboxee.it.harness.TestServer;
import io.outboxee.it.relay.OrdersApp;
import io.outboxee.servers.Http;
import io.outboxee.testing.broker.ArtemisBroker;
import io.outboxee.testing.broker.Receiver;
import io.outboxee.testing.broker.Receiver.Received;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** One sick subscription stops no other. The tests share a deployment, and each has keys of its own. */
@Needs(Database.POSTGRESQL)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SubscriptionsIT extends Outside {

    private static final Database DATABASE = Database.POSTGRESQL;
    private static final String KEYS = "firefly.eda.database.";
    private static final int BACKLOG = 30_000;

    private final Site office = new Site("office");
    private ArtemisBroker broker;
    private TestServer.Deployed deployed;

    @BeforeAll
    void deploy() throws Exception {
        server.reset();
        broker = new ArtemisBroker();
        broker.create(Desk.DESTINATION);
        Application application = office.application()
                .on(DATABASE)
                .config(KEYS + "relay.subscription", "broker")
                .config(KEYS + "relay.events", "order.shipped");
        broker.config().forEach(application::config);
        deployed = server.deploy(application.war().addAsLibraries(OrdersApp.jars(OrdersApp.ARTEMIS_CLIENT)));
    }

    /** The shared deployment needs its tables. */
    @Override
    void cleanSlate() {}

    @AfterEach
    void mendMail() {
        office.set(Mail.WORKS);
        office.ask("resume/mail");
    }

    @AfterAll
    void undeploy() throws Exception {
        try (ArtemisBroker closing = broker) {
            deployed.close();
        }
    }

    @Test
    @OnOneServer
    void mailThatThrowsFailsByItsOwnKeysAndBlocksTheKeyThereOnly() throws SQLException {
        office.set(Mail.THROWS);

        office.publish("order.placed", "thrown");

        office.awaitAll("default", "thrown");
        eventually().until(() -> office.notes("failed-in-mail", "thrown"), List.of("thrown-0")::equals);
        assertThat(office.notes("tried", "thrown")).containsExactly("thrown-0", "thrown-0");
        assertThat(copies("mail", "thrown"))
                .containsExactly("FAILED 2", "PENDING 0", "PENDING 0", "PENDING 0", "PENDING 0");
    }

    @Test
    void mailThatHangsHoldsOnlyItsOwnWorkers() {
        assertHangingMailStopsNoOther(office);
    }

    @Test
    @OnOneServer
    void pausedMailCollectsItsEvents() {
        assertPausedMailCatchesUp(office);
    }

    @Test
    @OnOneServer
    void aBacklogInMailDelaysNoOther() throws SQLException {
        office.set(Mail.CRAWLS);
        sql(
                DATABASE,
                "INSERT INTO firefly_eda_outbox (destination, channel, event_type, payload, headers, event_id, partition_key)"
                        + " SELECT 'office', 'firefly_eda_events', 'newsletter', '{}', '{}', 'news-' || n, 'behind'"
                        + " FROM generate_series(1, " + BACKLOG + ") n");

        office.publish("order.placed", "behind");

        office.awaitAll("default", "behind");
        eventually().until(() -> !office.notes("mail", "news").isEmpty());
        assertThat(copies("mail", "behind")).hasSizeGreaterThan(BACKLOG * 9 / 10);
        assertThat(office.notes("mail", "behind")).isEmpty();
        sql(DATABASE, "DELETE FROM firefly_eda_deliveries WHERE partition_key = 'behind' AND claimed_by IS NULL");
    }

    @Test
    @OnOneServer
    void listenersGetKeyedEventsWhileTheBrokerIsDown() throws Exception {
        broker.stop();

        office.publish("order.shipped", "shipped");

        office.awaitAll("default", "shipped");
        office.awaitAll("mail", "shipped");
        eventually().until(() -> awaitHealth("UP").containsKey("relay-outage"));
        assertThat(copies("broker", "shipped")).hasSize(Desk.EVENTS_PER_KEY).containsOnly("PENDING 0");

        broker.start();

        try (Receiver receiver = broker.receiver(Desk.DESTINATION)) {
            assertThat(receiver.awaitEvents(Desk.EVENTS_PER_KEY))
                    .extracting(Received::eventId)
                    .isEqualTo(idsOf("shipped"));
        }
    }

    @Test
    void retryLaterRollsAnIdempotentListenerBackAndWhatItFiresNamesItsCause() throws SQLException {
        String entries = "SELECT event_id FROM firefly_eda_inbox WHERE subscriber = 'send-invoice'";
        String fired = "SELECT headers ->> 'x-causation-id' FROM firefly_eda_outbox"
                + " WHERE event_type = 'invoice.sent' ORDER BY id";
        office.set(Mail.PUTS_OFF);

        office.publish("invoice", "bill");

        // More often than its max-attempts.
        eventually().until(() -> office.notes("tried", "bill").size() > 3);
        assertThat(office.notes("tried", "bill")).containsOnly("bill-0");
        assertThat(copies("mail", "bill")).hasSize(Desk.EVENTS_PER_KEY).containsOnly("PENDING 0");
        assertThat(sql(DATABASE, "SELECT error_message FROM firefly_eda_deliveries WHERE event_id = 'bill-0'"))
                .singleElement()
                .asString()
                .contains("the mail server throttles us");
        assertThat(sql(DATABASE, entries)).isEmpty();
        assertThat(sql(DATABASE, fired)).isEmpty();

        office.set(Mail.WORKS);

        eventually()
                .untilAsserted(() -> assertThat(office.notes("caused-by", "bill"))
                        .containsExactlyInAnyOrderElementsOf(idsOf("bill")));
        assertThat(sql(DATABASE, fired)).isEqualTo(idsOf("bill"));
        assertThat(sql(DATABASE, entries)).containsExactlyInAnyOrderElementsOf(idsOf("bill"));
    }

    @Test
    void aReadModelIsEmptiedInATransactionOfItsOwnAndFilledAgain() throws SQLException {
        String journal = "SELECT event_id FROM office_journal ORDER BY id";
        sql(DATABASE, "DROP TABLE IF EXISTS office_journal");
        sql(DATABASE, "CREATE TABLE office_journal (id SERIAL, event_id TEXT)");
        office.publish("entry", "kept");
        eventually().until(() -> sql(DATABASE, journal), idsOf("kept")::equals);
        sql(DATABASE, "INSERT INTO office_journal (event_id) VALUES ('wrong')");

        office.ask("jam/true");
        assertThat(office.ask("rebuild/journal")).singleElement().asString().contains("@OnRebuild method has failed");
        assertThat(sql(DATABASE, journal)).endsWith("wrong");
        sql(
                DATABASE,
                "CREATE OR REPLACE FUNCTION no_answer() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE io_error; END'");
        sql(
                DATABASE,
                "CREATE CONSTRAINT TRIGGER no_answer AFTER DELETE ON office_journal INITIALLY DEFERRED"
                        + " FOR EACH ROW EXECUTE FUNCTION no_answer()");
        office.ask("jam/false");

        // The server cannot know whether that commit has emptied the model, so the rebuild must go on.
        assertThat(office.ask("rebuild/journal")).singleElement().asString().contains("@OnRebuild method has failed");
        office.ask("resume/journal");
        assertThat(server.log()).doesNotContain("was resumed without its rebuild");
        sql(DATABASE, "DROP TRIGGER no_answer ON office_journal");

        assertThat(office.ask("rebuild/journal")).containsExactly(Integer.toString(Desk.EVENTS_PER_KEY));
        eventually().until(() -> sql(DATABASE, journal), idsOf("kept")::equals);
    }

    @Test
    void twoApplicationsShareTheTableAndOneIsDownForAWhile() {
        WebArchive billing = node("billing")
                .on(DATABASE)
                .config(KEYS + "default-subscription", "billing")
                .war();
        try (var running = server.deploy(billing)) {
            publish("billing", "ping", "both-up");
            awaitLog("Heard both-up.");
            eventually().until(() -> office.notes("default", "both"), List.of("both-up")::equals);
        }

        office.publish("ping", "missed");
        office.awaitAll("default", "missed");
        assertThat(server.log()).doesNotContain("Heard missed");

        try (var back = server.deploy(billing)) {
            awaitLog("Heard missed-" + (Desk.EVENTS_PER_KEY - 1) + ".");
            assertThat(server.log())
                    .containsSubsequence(
                            idsOf("missed").stream().map(id -> "Heard " + id).toList());
        }
    }

    @Test
    @OnOneServer
    void underMemoryTooMailStopsNoOther() {
        Site site = new Site("volatile");
        try (var running = server.deploy(site.application().inMemory().war())) {
            assertHangingMailStopsNoOther(site);
            assertPausedMailCatchesUp(site);
        }
    }

    @Test
    @OnOneServer
    void aNameWithCapitalsIsRefusedWithTheNearestValidOne() {
        assertThat(server.refusal(Application.named("misnamed")
                        .inMemory()
                        .with(Misnamed.class)
                        .war()))
                .contains("Misnamed", "greet", "Customer Mail", "customer-mail");
    }

    private static void assertHangingMailStopsNoOther(Site site) {
        List<String> keys = List.of("hung-a", "hung-b", "hung-c");
        site.set(Mail.HANGS);
        try {
            keys.forEach(key -> site.publish("order.placed", key));
            eventually().until(() -> site.notes("tried", "hung").size() >= 2);
            site.publish("order.paid", "hung-later");

            keys.forEach(key -> site.awaitAll("default", key));
            site.awaitAll("default", "hung-later");
            assertThat(site.notes("tried", "hung")).as("mail's own concurrency").hasSize(2);
            assertThat(site.notes("mail", "hung")).isEmpty();
        } finally {
            site.set(Mail.WORKS);
        }
        keys.forEach(key -> site.awaitAll("mail", key));
        site.awaitAll("mail", "hung-later");
    }

    private static void assertPausedMailCatchesUp(Site site) {
        site.ask("pause/mail");

        site.publish("order.placed", "paused");

        site.awaitAll("default", "paused");
        assertThat(site.ask("paused")).containsExactly("mail");
        assertThat(site.notes("tried", "paused")).isEmpty();

        site.ask("resume/mail");

        site.awaitAll("mail", "paused");
        assertThat(site.ask("paused")).isEmpty();
    }

    /** The status and attempts of each, in order. */
    private List<String> copies(String subscription, String key) throws SQLException {
        return sql(
                DATABASE,
                "SELECT status || ' ' || attempts FROM firefly_eda_deliveries WHERE subscription = '" + subscription
                        + "' AND partition_key = '" + key + "' ORDER BY outbox_id");
    }

    private static List<String> idsOf(String key) {
        return IntStream.range(0, Desk.EVENTS_PER_KEY)
                .mapToObj(number -> key + "-" + number)
                .toList();
    }

    /** A deployment of {@link Office}, seen from outside. */
    private record Site(String name) {

        Application application() {
            return Application.named(name)
                    .with(Office.class, Desk.class, Daybook.class)
                    .config(KEYS + "subscription.mail.concurrency", "2")
                    .config(KEYS + "subscription.mail.max-attempts", "2")
                    .config(KEYS + "subscription.mail.retry.backoff-ms", "0");
        }

        void publish(String type, String key) {
            ask("publish/" + type + "/" + key);
        }

        void set(Mail mail) {
            ask("mail/" + mail);
        }

        List<String> notes(String heading, String key) {
            return ask("notes/" + heading).stream()
                    .filter(id -> id.startsWith(key + "-"))
                    .toList();
        }

        /** Until the subscription has had the key's events, once each and in order. */
        void awaitAll(String subscription, String key) {
            eventually()
                    .ignoreException(UncheckedIOException.class)
                    .untilAsserted(() -> assertThat(notes(subscription, key)).isEqualTo(idsOf(key)));
        }

        List<String> ask(String command) {
            Http.Answer answer = Http.get(TestServer.get().uri("/" + name + "/desk/" + command));
            assertThat(answer.status()).as(answer.body()).isEqualTo(200);
            return answer.body().lines().skip(1).toList();
        }
    }
}
