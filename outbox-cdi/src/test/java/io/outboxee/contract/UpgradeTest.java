package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.EventEnvelope;
import io.outboxee.OutboxFilter;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.ReceivedRow;
import io.outboxee.internal.write.inbox.Identity;
import io.outboxee.internal.write.inbox.Sighting;
import io.outboxee.internal.write.inbox.Verdict;
import io.outboxee.spi.SendResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/**
 * Today's engine on tables as the releases left them: who hears what, in what order, and what stays in sight. The
 * test's clock starts at 09:30:15.250.
 */
class UpgradeTest extends OwnDatabase {

    private static final String LEASED_UNTIL = "claimed_by = 'node-1:7f3a:41', claimed_until = ";
    private static final String BEHIND_KEY = "claimed_until = '9999-01-01 00:00:00.000'";
    private static final String FOR_BROKER = "claimed_until = '9998-01-01 00:00:00.000'";
    private static final String FRESH = "attempts = 0";
    private static final String RELAY = "firefly.eda.relay";
    private static final String FAILED = "status = 'FAILED', attempts = 3, error_message = 'mail: no good',"
            + " failed_at = CURRENT_TIMESTAMP, settled_at = '2026-10-12 09:01:00.000',"
            + " delivery = '{\"v\":1,\"done\":[\"stock\",\"firefly.eda.relay\"],\"owed\":[\"mail\"]}'";

    private final Listener stock = new Listener("stock", "order.placed", event -> {});
    private final Listener mail = new Listener("mail", "order.placed", event -> {});
    private final List<String> relayed = new ArrayList<>();
    private ReleasedTables tables;

    @Test
    void everyRowEndsAsItShouldAndNobodyGetsAnEventAgain() throws Exception {
        tables = ReleasedTables.ofFormat1(db);
        writeReleasedRows();
        TestNode node = relaying(stock, mail);

        run(node, 8);

        assertThat(withStatus("PENDING")).containsExactlyInAnyOrder("leased", "delayed", "blocked");
        assertThat(stock.ids()).containsExactlyInAnyOrder("fresh", "expired", "follower", "stranded");
        assertThat(mail.ids()).containsExactlyInAnyOrder("fresh", "expired", "retrying", "follower", "stranded");
        assertThat(mail.ids()).containsSubsequence("retrying", "follower");
        assertThat(call("retrying").attempt()).isEqualTo(2);
        assertThat(call("retrying").partitionKey()).contains("order-1");
        assertThat(call("fresh").payload()).isEqualToIgnoringWhitespace("{\"total\":12.5}");
        assertThat(call("fresh").headers()).containsEntry("x-correlation-id", "c-1");
        assertThat(call("fresh").destination()).isEqualTo("orders");
        assertThat(call("fresh").createdAt()).isEqualTo(Instant.parse("2026-10-12T09:00:00.125Z"));

        clock.advance(Duration.ofHours(1));
        run(node, 2);

        assertThat(withStatus("FAILED")).containsExactly("failed");
        assertThat(withStatus("PENDING")).containsExactly("blocked");
        assertThat(stock.ids())
                .containsExactlyInAnyOrder("fresh", "expired", "follower", "stranded", "leased", "delayed");
        assertThat(mail.ids())
                .containsExactlyInAnyOrder("fresh", "expired", "retrying", "follower", "stranded", "leased", "delayed");
        // The relay has moved to a subscription of its own, where a listener's failure no longer holds back the key.
        assertThat(relayed)
                .containsExactlyInAnyOrder(
                        "fresh", "expired", "follower", "stranded", "leased", "delayed", "unsent", "blocked");
        assertThat(db.count("1 = 1")).isEqualTo(11);
        assertThat(node.failures).isEmpty();

        Sighting again = new Sighting("published", Identity.of("order.placed", "published", Map.of(), "{}"), 99L);
        assertThat(node.store().enterInInbox("stock", List.of(again))).containsExactly(Verdict.REPEAT);
        assertThat(node.store().firstTime("stock", "retrying")).isFalse();
        assertThat(node.store().firstTime("mail", "retrying")).isTrue();
    }

    @Test
    void copiesInEveryStateGoOnWhereTheyWere() throws Exception {
        tables = ReleasedTables.ofFormat2(db);
        tables.register("default", "default", "stock");
        tables.register("default", "mail", "mail");
        String owed = "error_message = 'mail: no good', delivery = '{\"v\":1,\"owed\":[\"mail\"],\"for\":[\"mail\"]}'";
        routeToMail("fresh", null, FRESH);
        routeToMail("expired", null, LEASED_UNTIL + "'2026-10-12 09:05:00.125'");
        routeToMail("leased", "order-0", LEASED_UNTIL + "'2026-10-12 09:35:00.000'");
        routeToMail("retrying", "order-1", "attempts = 1, claimed_until = '2026-10-12 09:30:18.000', " + owed);
        routeToMail("follower", "order-1", BEHIND_KEY);
        routeToMail("stranded", "order-2", BEHIND_KEY);
        routeToMail(
                "failed",
                "order-3",
                "status = 'FAILED', attempts = 3, settled_at = '2026-10-12 09:01:00.000', " + owed);
        routeToMail("blocked", "order-3", BEHIND_KEY);
        tables.write("after-leased", "order-0", FRESH);
        tables.write("after-follower", "order-1", FRESH);
        tables.write("after-blocked", "order-3", FRESH);
        TestNode node = node(stock, mail.in("mail"));

        run(node, 8);

        assertThat(stock.ids()).containsExactlyInAnyOrder("after-leased", "after-follower", "after-blocked");
        assertThat(heard(mail, null)).containsExactlyInAnyOrder("fresh", "expired");
        assertThat(heard(mail, "order-0")).isEmpty();
        assertThat(heard(mail, "order-1")).containsExactly("retrying", "follower", "after-follower");
        assertThat(heard(mail, "order-2")).containsExactly("stranded");
        assertThat(call("retrying").attempt()).isEqualTo(2);
        assertThat(call("fresh").createdAt()).isEqualTo(Instant.parse("2026-10-12T09:00:00.125Z"));

        run(node, 4);

        assertThat(heard(mail, "order-0")).containsExactly("leased", "after-leased");
        assertThat(heard(mail, "order-3")).isEmpty();
        assertThat(withStatus("FAILED")).containsExactly("failed");
        assertThat(withStatus("PENDING")).containsExactlyInAnyOrder("blocked", "after-blocked");

        AdminContract.admin(node.store(), clock).replay(OutboxFilter.failed());
        run(node, 2);

        assertThat(heard(mail, "order-3")).containsExactly("failed", "blocked", "after-blocked");
        assertThat(stock.ids()).hasSize(3);
        assertAllIsFinished(node);
    }

    @Test
    void copiesThatWaitForTheBrokerAreSentInOrder() throws Exception {
        tables = ReleasedTables.ofFormat2(db);
        tables.register("default", "default", "stock", RELAY);
        tables.register("default", "mail", "mail");
        String unsent = ", delivery = '{\"v\":1,\"done\":[\"stock\"],\"owed\":[\"firefly.eda.relay\"],"
                + "\"for\":[\"stock\",\"firefly.eda.relay\"]}'";
        tables.route("loose", null, "default", RELAY, FOR_BROKER + unsent);
        tables.route("first", "order-1", "default", RELAY, FOR_BROKER + unsent);
        tables.route("second", "order-1", "default", RELAY, BEHIND_KEY + unsent);
        tables.route(
                "third",
                "order-1",
                "default",
                RELAY,
                BEHIND_KEY + ", delivery = '{\"v\":1,\"for\":[\"stock\",\"firefly.eda.relay\"]}'");
        tables.write("fourth", "order-1", FRESH);
        TestNode node = relaying(stock, mail.in("mail"));

        run(node, 8);

        assertThat(relayed)
                .containsOnlyOnce("loose")
                .hasSize(5)
                .containsSubsequence("first", "second", "third", "fourth");
        assertThat(stock.ids()).containsExactly("third", "fourth");
        assertThat(mail.ids()).containsExactly("fourth");
        assertAllIsFinished(node);
    }

    @Test
    void outboxRowsThatWaitForTheBrokerAreSentInOrder() throws Exception {
        tables = ReleasedTables.ofFormat2(db);
        tables.register("default", "default", "stock", RELAY);
        String unsent = ", delivery = '{\"v\":1,\"done\":[\"stock\"],\"owed\":[\"firefly.eda.relay\"]}'";
        tables.write("first", "order-1", FOR_BROKER + unsent);
        tables.write("second", "order-1", FOR_BROKER + unsent);
        tables.write("third", "order-1", BEHIND_KEY);
        TestNode node = relaying(stock);

        run(node, 8);

        assertThat(relayed).containsExactly("first", "second", "third");
        assertThat(stock.ids()).containsExactly("third");
        assertAllIsFinished(node);
    }

    @Test
    void aPauseLastsUntilItIsEnded() throws Exception {
        tables = ReleasedTables.ofFormat2(db);
        tables.register("default", "default", "stock");
        tables.register("default", "mail", "mail");
        db.update("UPDATE firefly_eda_subscriptions SET paused = 1 WHERE name = 'mail'");
        routeToMail("kept", "order-1", FRESH);
        tables.write("new", "order-1", FRESH);
        TestNode node = node(stock, mail.in("mail"));

        run(node, 4);

        assertThat(stock.ids()).containsExactly("new");
        assertThat(mail.ids()).isEmpty();
        assertThat(withStatus("PENDING")).containsExactlyInAnyOrder("kept", "new");

        AdminContract.subscriptionsOf(node).resume("mail");
        run(node, 2);

        assertThat(mail.ids()).containsExactly("kept", "new");
        assertAllIsFinished(node);
    }

    @Test
    void aBackfillThatWasHalfDoneIsFinishedAheadOfWhatWaits() throws Exception {
        tables = ReleasedTables.ofFormat2(db);
        tables.register("default", "default", "stock");
        tables.register("default", "mail", "mail");
        tables.write("too-old", "order-1", ReleasedTables.PUBLISHED + ", stored_at = '2026-10-11 09:00:00.000'");
        List.of("h1", "h2", "h3", "h4").forEach(id -> tables.write(id, "order-1", ReleasedTables.PUBLISHED));
        routeToMail("waiting", "order-1", FRESH);
        long last = tables.id("waiting");
        tables.backfill("h1", "mail", "mail", -last - 1);
        tables.backfill("h2", "mail", "mail", -last - 1);
        db.update(
                "UPDATE firefly_eda_subscriptions SET backfill_since = '2026-10-12 00:00:00.000',"
                        + " backfill_cursor = ?, backfill_last_id = ?, backfill_offset = ?,"
                        + " backfill_moved_at = '2026-10-12 09:25:00.000' WHERE name = 'mail'",
                tables.id("h2"),
                last,
                -last - 1);
        tables.write("new", "order-1", FRESH);
        TestNode node = node(stock, mail.in("mail"));

        run(node, 8);

        assertThat(mail.ids()).containsExactly("h1", "h2", "h3", "h4", "waiting", "new");
        assertThat(stock.ids()).containsExactly("new");
        assertAllIsFinished(node);
    }

    @Test
    void eventsAreKeptForAnApplicationThatNeverNamedItsListeners() throws Exception {
        tables = ReleasedTables.ofFormat2(db);
        tables.register("default", "default", "*");
        tables.register("billing", "billing", "invoices");
        tables.route("kept", "order-1", "default", "*", FRESH);
        tables.write("new", "order-1", FRESH);
        Listener invoices = Listener.named("invoices");
        TestNode billing = node(invoices.in("billing"));
        billing.defaultSubscription = "billing";

        run(billing, 4);

        assertThat(invoices.ids()).containsExactly("new");
        assertThat(withStatus("PENDING")).containsExactlyInAnyOrder("kept", "new");

        TestNode shop = node(stock, mail);
        run(shop, 4);

        assertThat(stock.ids()).containsExactly("kept", "new");
        assertThat(mail.ids()).containsExactly("kept", "new");
        assertAllIsFinished(shop);
    }

    @Test
    void receivedMessagesAreHeardOnceAndNeverSentOn() throws Exception {
        tables = ReleasedTables.ofFormat2(db);
        tables.register("default", "default", "stock", RELAY);
        tables.write("received", null, "headers = '{\"x-outbox-inbound\":\"billing\"}'");
        tables.enterInInbox("firefly.eda.inbound.billing", "received");
        String reason = "unreadable message: the body is empty";
        tables.write(
                "unreadable",
                null,
                "status = 'FAILED', error_message = '" + reason + "', delivery = NULL,"
                        + " failed_at = CURRENT_TIMESTAMP, settled_at = '2026-10-12 09:00:00.125',"
                        + " payload = '{\"x-outbox-unreadable\":\"" + reason + "\",\"base64\":\"\"}',"
                        + " headers = '{\"x-outbox-inbound\":\"billing\",\"x-outbox-unreadable\":\"" + reason + "\"}'");
        TestNode node = relaying(stock);
        run(node, 2);

        NewRow again = new NewRow(
                "received",
                "order.placed",
                "orders",
                "{\"total\":12.5}",
                Map.of("x-outbox-inbound", "billing"),
                null,
                null,
                true);
        node.store().inbound().storeOnce("firefly.eda.inbound.billing", List.of(new ReceivedRow("received", again)));
        AdminContract.admin(node.store(), clock).replay(OutboxFilter.failed());
        run(node, 4);

        assertThat(stock.ids()).containsExactly("received");
        assertThat(relayed).isEmpty();
        assertThat(withStatus("FAILED")).containsExactly("unreadable");
        assertThat(withStatus("PENDING")).isEmpty();
    }

    private void routeToMail(String eventId, String key, String state) {
        tables.route(eventId, key, "mail", "mail", state);
    }

    private TestNode relaying(Listener... listeners) {
        TestNode node = node(listeners);
        node.relay = new Relay(batch -> {
            batch.forEach(event -> relayed.add(event.eventId()));
            return Collections.nCopies(batch.size(), SendResult.accepted());
        });
        return node;
    }

    private void assertAllIsFinished(TestNode node) {
        assertThat(withStatus("PENDING")).isEmpty();
        assertThat(withStatus("FAILED")).isEmpty();
        assertThat(node.failures).isEmpty();
    }

    private static List<String> heard(Listener listener, String key) {
        return listener.calls.stream()
                .filter(event -> event.partitionKey().equals(Optional.ofNullable(key)))
                .map(EventEnvelope::eventId)
                .toList();
    }

    private void writeReleasedRows() {
        tables.write("published", null, ReleasedTables.PUBLISHED);
        tables.write("fresh", null, "attempts = 0");
        tables.write("expired", null, LEASED_UNTIL + "'2026-10-12 09:05:00.125'");
        tables.write("leased", null, LEASED_UNTIL + "'2026-10-12 09:35:00.000'");
        tables.write("delayed", null, "claimed_until = '2026-10-12 10:00:00.000'");
        tables.write(
                "retrying",
                "order-1",
                "attempts = 1, error_message = 'mail: no good', claimed_until = '2026-10-12 09:30:18.000',"
                        + " delivery = '{\"v\":1,\"done\":[\"stock\",\"firefly.eda.relay\"],\"owed\":[\"mail\"]}'");
        tables.write("follower", "order-1", BEHIND_KEY);
        // Its node died between settling the key's head and releasing this row.
        tables.write("stranded", "order-2", BEHIND_KEY);
        tables.write("failed", "order-3", FAILED);
        tables.write("blocked", "order-3", BEHIND_KEY);
        tables.write(
                "unsent",
                null,
                "claimed_until = '9998-01-01 00:00:00.000',"
                        + " delivery = '{\"v\":1,\"done\":[\"stock\",\"mail\"],\"owed\":[\"firefly.eda.relay\"]}'");
        tables.enterInInbox("stock", "published");
        tables.enterInInbox("stock", "retrying");
    }

    private void run(TestNode node, int halfMinutes) {
        for (int i = 0; i < halfMinutes; i++) {
            node.drain();
            clock.advance(Duration.ofSeconds(30));
        }
    }

    /** The events that have this status for anybody, in whichever table. */
    private List<String> withStatus(String status) {
        return db.column(
                "SELECT event_id FROM firefly_eda_outbox WHERE status = ?"
                        + " UNION SELECT event_id FROM firefly_eda_deliveries WHERE status = ?",
                status,
                status);
    }

    private EventEnvelope call(String eventId) {
        return mail.calls.stream()
                .filter(event -> event.eventId().equals(eventId))
                .findFirst()
                .orElseThrow();
    }
}
