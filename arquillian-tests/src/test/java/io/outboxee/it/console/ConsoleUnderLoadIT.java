package io.outboxee.it.console;

import static io.outboxee.it.console.Browser.ENTER;
import static io.outboxee.it.console.Browser.patiently;
import static io.outboxee.it.harness.TestServer.OPERATOR;
import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.harness.Needs;
import io.outboxee.servers.Http;
import io.outboxee.servers.Product;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * An operator can believe the page while a writer runs, in an application with two subscriptions. Nothing here depends on
 * the server, so one is enough.
 */
@Needs(server = Product.PAYARA)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleUnderLoadIT {

    private static final String FAILED = "firefly_eda_deliveries WHERE status = 'FAILED'";
    private static final int AFTER_THE_OTHERS = Order.DEFAULT + 1;

    @AutoClose
    static Browser browser;

    @AutoClose
    static DepotSite depot;

    private static int visits;

    @BeforeAll
    static void signIn() throws IOException {
        browser = new Browser();
        depot = DepotSite.withSubscriptions();
        browser.start().open(depot.uri("/outbox"));
        browser.signIn(OPERATOR);
        browser.sees("#user", OPERATOR.name());
        browser.timeZone("Asia/Tokyo");
        depot.keepPublishing("parcel.scanned");
    }

    @BeforeEach
    void startAfresh() throws SQLException {
        depot.execute("DELETE FROM firefly_eda_deliveries WHERE event_type <> 'parcel.scanned'");
        browser.screen(1280, 800, "light");
    }

    @AfterEach
    void thePageRanWithoutErrors() {
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void aDiscardTakesWhatItsConfirmationCounted() throws Exception {
        letters("k", "bad 500 head", "bad 500 behind");
        awaitFailed(1);
        open("failed");
        browser.click(".card-head .discard");
        browser.sees("#confirm", "Discard 1 event?");
        Future<?> failures = depot.keepPublishing("parcel.torn");
        patiently().until(() -> depot.count(FAILED) > 3);
        browser.click("#confirm .danger");

        browser.sees("#toast", "Discarded 1 event.");
        failures.cancel(false);
        patiently().until(() -> depot.count(FAILED + " AND event_id = 'bad 500 behind'") == 1);
        assertThat(depot.count(FAILED)).isGreaterThan(3);
        browser.holds("document.querySelector('main').contains(document.activeElement)");
    }

    @Test
    void noRowOfABlockedKeyIsDeliveredWhenAllAreDiscarded() throws Exception {
        letters("picked", "bad 500 a", "never-1", "never-2", "never-3");
        letters("whole", "bad 500 b", "never-4", "never-5");
        patiently().until(() -> depot.count("firefly_eda_deliveries WHERE claimed_until LIKE '9999%'") == 5);
        open("keys");
        browser.clickInRow("whole", ".actions + .discard");
        browser.sees("#confirm", "Discard 3 events?", "whole, in mail");
        browser.click("#confirm .danger");
        browser.sees("#toast", "Discarded 3 events.");

        browser.clickInRow("picked", "a.code");
        browser.click("thead input");
        browser.click(".card-head .discard");
        browser.sees("#confirm", "Discard 4 events?");
        browser.click("#confirm .danger");
        browser.sees("#toast", "Discarded 4 events.");

        letters("picked", "after");
        patiently().until(() -> sent().contains("after"));
        assertThat(sent()).doesNotContain("never");
    }

    @Test
    void oneVariantIsReplayedAndItsFailingAgainIsShown() throws Exception {
        for (String id :
                new String[] {"503 for ann@example.org", "503 for bob@example.org", "422 for ann@example.org"}) {
            letters(id, "bad " + id);
        }
        awaitFailed(3);
        depot.execute("UPDATE firefly_eda_deliveries SET attempts = 7 WHERE status = 'FAILED'");
        open("failed");
        browser.sees(
                "tbody", "send-letter PermanentFailure mail", "at Mailroom.send:", "HTTP 503 for #", "HTTP 422 for #");
        browser.clickInRow("HTTP 503", ".replay");
        browser.sees("#confirm", "Replay 2 events?", "HTTP 503");
        browser.click("#confirm .primary");

        browser.sees("#toast", "Replayed 2 events.", "2 failed again");
        browser.sees("tbody", "HTTP 503 for #");
        browser.screenshot("variants");
        assertThat(depot.count(FAILED + " AND attempts = 7 AND event_id LIKE 'bad 422%'"))
                .isOne();
        browser.type("main [name=error]", "BOB@" + ENTER);
        browser.sees(".filter", "Stored from");
        browser.click(".card-head .discard");
        browser.sees("#confirm", "Discard 1 event?", "Error contains: BOB@");
    }

    @Test
    void aStepThatFailsAfterStopStillSaysHowManyWereDone() throws Exception {
        depot.addFailed(600, "parcel.weighed");
        open("failed");
        browser.click(".card-head .discard");
        browser.sees("#confirm", "Discard 600 events?");
        depot.execute("CREATE TRIGGER keep BEFORE DELETE ON firefly_eda_outbox WHEN old.event_id = 'bulk1'"
                + " BEGIN SELECT RAISE(ABORT, 'The disk is full'); END");
        try {
            browser.evaluate(
                    "[...document.querySelectorAll('#confirm button')].reverse().forEach(each => each.click())");

            browser.sees("#toast", "Discarded at least 100 of 600 events.", "The database refused a row");
            assertThat(depot.count("firefly_eda_outbox WHERE status = 'FAILED'"))
                    .isEqualTo(500);
        } finally {
            depot.execute("DROP TRIGGER keep");
            depot.execute("DELETE FROM firefly_eda_outbox WHERE event_type = 'parcel.weighed'");
        }
    }

    @Test
    void onlyARowInACallIsDeliveringAndItsHostIsNamed() throws Exception {
        open("");
        changeMail("pause");
        letters("queue", "slow", "waits");
        browser.sees("main tbody", "Paused");
        browser.clickInRow("mail", "a[href*=PENDING]");
        browser.holds("document.querySelectorAll('tbody tr').length === 2");
        browser.sees("tbody", "Paused");
        assertThat(sent()).doesNotContain("waits");
        browser.back();
        changeMail("resume");

        browser.click("nav [data-view=subscribers]");
        browser.sees("main .card + .card", "send-letter in mail", "letter.written", "@", "thread outbox-");
        browser.screenshot("listeners");
        open("events?key=queue");
        browser.sees("tbody tr:first-child", "Held", "@");
        browser.sees("tbody tr:last-child", "Delivering", "@");
        Http.post(depot.uri("/mailroom"), "");
        patiently().until(() -> sent().endsWith("slow waits"));
    }

    @Test
    void anEventShowsWhatItCausedAndTheFlowShowsItForAll() throws Exception {
        depot.publish("box", "parcel.boxed", "box-1", null);
        awaitFailed(1);
        open("events?eventId=box");
        browser.click(".row-link");
        browser.sees("#detail", "Has caused", "letter.written");
        browser.click("#detail .row-link");
        browser.sees("#detail", "Caused by", "parcel.boxed", "Failed\nmail", "Finished\ndefault");
        browser.screenshot("caused");

        open("flow");
        browser.holds("['parcel.boxed → write-letter', 'write-letter → letter.written', 'letter.written → send-letter']"
                + ".every(arrow => document.querySelector('.flow').textContent.includes(arrow))");
        browser.screenshot("flow");
    }

    @Test
    void aSubscriptionIsBackfilledAndAnAbandonedOneRemoved() throws Exception {
        depot.execute("INSERT INTO firefly_eda_subscriptions (name, application, listeners, revision)"
                + " VALUES ('legacy', 'legacy', '[]', 0)");
        letters("twice", "repeated");
        depot.execute(
                "UPDATE firefly_eda_outbox SET stored_at = '2090-01-01 00:00:00.000' WHERE event_id = 'repeated'");
        patiently().until(() -> sent().endsWith("repeated"));
        open("");
        browser.clickInRow("send-letter", ".backfill");
        browser.evaluate("document.querySelector('#confirm input').value = '2090-01-01T00:00'");
        browser.click("#confirm .primary");
        browser.sees("#toast", "Gave mail 1 event.");
        patiently().until(() -> sent().endsWith("repeated repeated"));

        browser.sees("main tbody", "legacy", "No node");
        browser.clickInRow("legacy", ".discard");
        browser.click("#confirm .danger");
        browser.sees("#toast", "Removed legacy");
        assertThat(depot.count("firefly_eda_subscriptions")).isEqualTo(2);
    }

    @Test
    void searchesHideNothingAndTimesAreUtc() throws Exception {
        depot.publish("same", "parcel.first", "a", null);
        depot.publish("second", "parcel.second", "same", null);
        depot.publish("third", "same", "b", null);
        depot.execute("UPDATE firefly_eda_outbox SET stored_at = '2020-05-05 10:30:00.000' WHERE event_id = 'third'");
        open("events");
        browser.press("/same" + ENTER);
        browser.sees("main", "parcel.first", "parcel.second", "2020-05-05 10:30:00");
        depot.publish("fourth", "parcel.fourth", "same", null);
        browser.press(ENTER);
        browser.sees("main", "parcel.fourth");

        browser.click("nav [data-view=events]");
        browser.sees(".filter", "Stored from (UTC)");
        browser.evaluate("Object.entries({from: '2020-05-05T10:00', until: '2020-05-05T11:00'})"
                + ".forEach(([name, value]) => document.querySelector(`[name=${name}]`).value = value)");
        browser.click(".filter button");
        browser.sees("tbody tr:only-child", "2020-05-05 10:30:00");
        depot.execute("UPDATE firefly_eda_outbox SET stored_at = '2020-05-05 10:45:00.000' WHERE event_id = 'fourth'");
        browser.press(ENTER);
        browser.sees("tbody", "10:30:00", "10:45:00");
    }

    @Test
    void goingBackFindsThePageAsItWasLeft() {
        patiently().until(() -> depot.count("firefly_eda_outbox WHERE event_type = 'parcel.scanned'") > 100);
        String asLeft = "document.querySelectorAll('tbody tr').length === 100 && scrollY > 1000";
        open("events?type=parcel.scanned&order=oldest");
        browser.click(".note button");
        browser.click("tbody tr:nth-child(90) .row-link");
        browser.sees("#detail", "Payload");
        browser.back();
        browser.holds(asLeft + " && document.activeElement.matches('tr:nth-child(90) .row-link')");

        browser.press(ENTER);
        browser.click("#detail a.code");
        browser.sees("tbody tr:only-child", "parcel.scanned");
        browser.back();
        browser.back();
        browser.holds(asLeft + " && !document.querySelector('dialog[open]')");
    }

    @Test
    void everyViewFitsAPhone() throws Exception {
        String wide = "w".repeat(150);
        depot.publish("bad 500 " + wide, "letter." + wide, wide, null);
        depot.publish("bad 501 " + wide, "letter." + wide, "other", null);
        letters(wide, "behind");
        awaitFailed(2);
        browser.screen(360, 740, "dark");
        open("");
        for (String view : new String[] {"overview", "failed", "keys", "events?status=FAILED", "subscribers", "flow"}) {
            browser.evaluate("location.hash = '#/%s'".formatted(view));
            browser.sees("main", view.matches("subscribers|flow") ? "send-letter" : "wwww");
            browser.screenshot("phone-" + view.split("\\?", -1)[0]);
            browser.holds(
                    "document.documentElement.scrollWidth <= innerWidth"
                            + " && [...document.querySelectorAll('td')].every(cell => cell.getBoundingClientRect().right <= innerWidth)");
        }
    }

    @Test
    @Order(AFTER_THE_OTHERS)
    void aLargeBacklogIsMarkedAndMakesUpNoRateAndAnOutageEndsByItself() throws Exception {
        depot.execute("""
                WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 6000)
                INSERT INTO firefly_eda_outbox (destination, channel, event_type, payload, headers, event_id, claimed_until)
                SELECT 'parcels', 'c', 'parcel.due', '{}', '{}', 'delayed' || i, '2090-01-01 00:00:00.000' FROM n
                """);
        open("");
        browser.sees(".tile", "≈ 6,0");
        browser.holds("document.querySelector('.chart .line.good')?.getAttribute('d').includes('L')");
        browser.screenshot("subscriptions");
        browser.click(".tile:nth-child(2)");
        browser.sees("tbody tr:first-child", "parcel.due");
        browser.click("tbody .row-link");
        browser.sees("#detail", "delayed1\n");
        depot.execute("DELETE FROM firefly_eda_outbox WHERE event_type = 'parcel.due' AND event_id <> 'delayed1'");

        depot.execute("ALTER TABLE firefly_eda_outbox RENAME TO away");
        browser.evaluate("location.reload()");
        browser.sees("#detail", "no such table");
        browser.sees("#trouble summary", "The outbox is down", "no such table");
        browser.holds("document.getElementById('trouble').offsetHeight < 70");
        browser.screenshot("outage");
        depot.execute("ALTER TABLE away RENAME TO firefly_eda_outbox");

        browser.sees("#detail", "delayed1\n");
        browser.sees("tbody", "parcel.due");
        // The writer stores twenty a second, and each is delivered once.
        browser.holds("fetch('api/activity').then(answer => answer.json()).then(({ history }) =>"
                + " history.some(period => period.finished > 5) && history.every(period => period.finished < 100))");
    }

    private static void open(String view) {
        browser.open(depot.uri("/outbox/?" + ++visits + "#/" + view));
        browser.sees("#user", OPERATOR.name());
    }

    private static void changeMail(String action) {
        browser.clickInRow("send-letter", "." + action);
        browser.click("#confirm .primary");
        browser.sees("#toast", "d mail.");
        browser.holds("!document.querySelector('dialog[open]')");
    }

    private static void letters(String key, String... ids) {
        for (String id : ids) {
            depot.publish(id, "letter.written", key, null);
        }
    }

    private static void awaitFailed(int count) {
        patiently().until(() -> depot.count(FAILED) == count);
    }

    private static String sent() {
        return Http.get(depot.uri("/mailroom")).body();
    }
}
