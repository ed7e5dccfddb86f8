package io.outboxee.it.console;

import static io.outboxee.it.console.Browser.ENTER;
import static io.outboxee.it.console.Browser.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.outboxee.it.harness.Needs;
import io.outboxee.it.harness.OnOneServer;
import io.outboxee.it.harness.TestServer;
import io.outboxee.servers.Http;
import io.outboxee.servers.Product;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** An operator can believe what the page says of subscriptions, listeners and rows. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleUnderLoadIT extends HistoryContract {
    private static final int BEFORE_ANY_OUTAGE = Order.DEFAULT - 1;
    private static final int AFTER_THE_OTHERS = Order.DEFAULT + 1;

    @Test
    @OnOneServer
    void onlyARowInACallIsDeliveringAndItsHostIsNamed() throws Exception {
        open("overview");
        changeMail("pause");
        letters("queue", "slow", "waits");
        browser.sees("main tbody", "Paused", "limit 1000/s");
        browser.clickInRow("mail", "a[href*=PENDING]");
        browser.holds("document.querySelectorAll('tbody tr').length === 2");
        browser.sees("tbody", "Paused");
        assertThat(sent()).doesNotContain("waits");
        browser.back();
        changeMail("resume");

        browser.click("nav [data-view=subscribers]");
        browser.sees("main .card + .card", "send-letter in mail", "letter.written", "@", "thread outbox-");
        browser.screenshot("listeners");
        open("events&key=queue");
        browser.sees("tbody tr:first-child", "Held", "@");
        browser.sees("tbody tr:last-child", "Delivering", "@");
        release();
        patiently().until(() -> sent().endsWith("slow waits"));
    }

    @Test
    @OnOneServer
    void anEventShowsWhatItCausedAndTheFlowShowsItForAll() throws Exception {
        colleague("pause", "{\"subscription\":\"mail\"}");
        open("overview");
        browser.sees("main tbody", "Paused");
        depot.publish("box", "parcel.boxed", "box-1", null);
        open("events&eventId=box");
        browser.click(".row-link");
        browser.sees("#detail", "Published", "Has caused", "Paused", "letter.written");
        colleague("resume", "{\"subscription\":\"mail\"}");
        browser.sees("#detail .stack + .stack", "Failed");
        browser.click("#detail .row-link");
        browser.sees("#detail", "Caused by", "parcel.boxed", "Failed\nmail", "Delivered\ndefault");
        browser.screenshot("caused");

        open("flow");
        browser.clickInRow("letter.written", "a");
        browser.holds("['write-letter → letter.written', 'letter.written → send-letter']"
                + ".every(arrow => document.querySelector('.flow').textContent.includes(arrow))");
        browser.screenshot("flow");
        // Nothing of this type has come, and one of its listeners has only a wildcard.
        browser.clickInRow("van.returned", "a");
        browser.holds("document.querySelector('.flow').textContent.includes('van.returned → track-van')");
        browser.sees("main tbody", "none seen yet", "invoice.*\nnone seen yet", "Relay");
        depot.add(1, "van.returned", "received", "attempts", "0");
        browser.sees(".flow", "heard, not fired by these nodes");
    }

    @Test
    @OnOneServer
    void hangingCallsOnTheOtherNodeAreMarkedAndAPauseWaitsForThem() throws Exception {
        depot.publish("slow-1", "stock.low", "shelf-1", null);
        depot.publish("slow-2", "stock.low", "shelf-2", null);
        depot.publish("abroad", "export.declared", "abroad", null);
        open("subscribers");
        browser.sees("main tbody", "count-stock No return for");
        browser.screenshot("listeners-hanging");
        browser.click("nav [data-view=overview]");
        browser.sees("main", "cover all nodes: 2 running");
        // This node has no relay, so only the other one can know.
        browser.sees("#trouble", "The broker is down", "The customs office is closed");

        browser.clickInRow("count-stock", ".pause");
        browser.click("#confirm .primary");

        browser.sees("#toast", "Pausing stock, 2 calls running.");
        browser.sees("main tbody", "Pausing\n2 calls running");
        browser.sees("tr.below", "Stalled on ", "The customs office is closed");
        browser.holds("[...document.querySelectorAll('.node')].every(name => name.offsetHeight < 25)");
        browser.screenshot("pausing");
        Http.post(TestServer.get().uri("/branch/branch"), "");
        browser.sees("#toast", "Paused stock.");
        browser.holds("parseInt(document.querySelector('[data-key=stock] [data-name=Copied]').textContent) > 0");
    }

    @Test
    @Order(BEFORE_ANY_OUTAGE)
    void aRowSaysWhatItWaitsForAndUnheardTypesAreListed() throws Exception {
        depot.add(1, "parcel.held", "orphan", "claimed_by, claimed_until", "'77@gone:5eed:1', '2090-01-01 00:00:00'");
        depot.add(2, "parcel.due", "later", "claimed_until", "'209%d-03-04 05:06:07'");
        depot.publish("misspelt", "Parcel.Packed", "misspelt", null);

        open("events&eventId=orphan1");
        browser.click(".row-link");
        browser.sees("#detail", "Node gone", "77@gone has stopped reporting");
        browser.screenshot("node-gone");
        open("scheduled");
        browser.sees("tbody tr:first-child", "2091-03-04 05:06:07 UTC", "parcel.due");
        browser.screenshot("scheduled");
        depot.execute(
                "UPDATE firefly_eda_outbox SET headers = '{\"partition_key\":\"saga-1\",\"x-outbox-due-at\":\"2092-03-04T05:06:07Z\"}'"
                        + " WHERE event_id = 'later2'");
        browser.sees("tbody", "saga-1");
        browser.press("/saga-1" + ENTER);
        browser.sees("#detail", "Scheduled", "later2", "2092-03-04 05:06:07 UTC");
        browser.screenshot("search");
        open("overview");
        browser.sees("main", "Types that nobody hears", "Parcel.Packed");
    }

    @Test
    @Order(AFTER_THE_OTHERS + 1)
    @OnOneServer
    void eventsThatWaitForAnAbsentListenerSaySo() throws Exception {
        depot.stopSecondNode();
        depot.publish("kept", "stock.low", "shelf-3", null);
        depot.publish("heavy", "pallet.built", "pallet-1", null);

        open("overview");
        browser.sees(
                "main tbody",
                "No running node has count-stock.",
                "No running node has weigh-pallet. 1 event waits for it.");
        browser.sees("[data-key=stock]", "No node");
        browser.screenshot("listener-away");
        open("events&eventId=kept");
        browser.click(".row-link");
        browser.sees("#detail", "Listener away", "count-stock, which no running node has");
    }

    @Test
    @OnOneServer
    void aSubscriptionIsBackfilledAndAnAbandonedOneRemoved() throws Exception {
        depot.execute("INSERT INTO firefly_eda_subscriptions (name, application, listeners, revision)"
                + " VALUES ('legacy', 'legacy', '[]', 0)");
        letters("twice", "repeated");
        depot.execute(
                "UPDATE firefly_eda_outbox SET stored_at = '2090-01-01 00:00:00.000' WHERE event_id = 'repeated'");
        patiently().until(() -> sent().endsWith("repeated"));
        open("overview");
        browser.clickInRow("send-letter", ".backfill");
        browser.evaluate("document.querySelector('#confirm [name=since]').value = '2090-01-01T00:00'");
        browser.click("#confirm .primary");
        browser.sees("#toast", "Gave mail 1 event.");
        patiently().until(() -> sent().endsWith("repeated repeated"));

        browser.sees("main tbody", "legacy", "No node");
        browser.clickInRow("legacy", ".discard");
        browser.click("#confirm .danger");
        browser.sees("#toast", "Removed legacy");
        assertThat(depot.count("firefly_eda_subscriptions WHERE name = 'legacy'"))
                .isZero();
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
    @OnOneServer
    void goingBackFindsThePageAsItWasLeft() {
        patiently().until(() -> depot.count("firefly_eda_outbox WHERE event_type = 'parcel.scanned'") > 100);
        String asLeft = "document.querySelectorAll('tbody tr').length === 100 && scrollY > 1000";
        open("events&type=parcel.scanned&order=oldest");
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
    @OnOneServer
    void everyViewFitsAPhone() throws Exception {
        String wide = "w".repeat(150);
        depot.publish("bad 500 " + wide, "letter." + wide, wide, null);
        depot.publish("bad 501 " + wide, "letter." + wide, "other", null);
        letters(wide, "behind");
        awaitFailed(2);
        browser.screen(360, 740, "dark");
        open("overview");
        for (String view : new String[] {"overview", "failed", "keys", "events&status=FAILED", "subscribers", "flow"}) {
            browser.evaluate("import('./route.js').then(route => route.go('?view=%s'))".formatted(view));
            browser.sees("main", view.matches("subscribers|flow") ? "send-letter" : "wwww");
            browser.screenshot("phone-" + view.split("&", -1)[0]);
            browser.holds(
                    "document.documentElement.scrollWidth <= innerWidth"
                            + " && [...document.querySelectorAll('td')].every(cell => cell.getBoundingClientRect().right <= innerWidth)");
        }
    }

    @Test
    @Order(AFTER_THE_OTHERS)
    @Needs(server = Product.PAYARA)
    void aLargeBacklogIsMarkedAndAnOutageLeavesAGapAndEndsByItself() throws Exception {
        depot.add(6000, "parcel.due", "delayed", "claimed_until", "'2090-01-01 00:00:00'");
        open("overview");
        browser.sees(".tile", "≈ 6,0");
        browser.holds("document.querySelector('.chart .line.good')?.getAttribute('d').includes('L')");
        browser.screenshot("subscriptions");
        browser.click(".tile:nth-child(2)");
        browser.clickInRow("parcel.due", ".row-link");
        browser.sees("#detail", "delayed1\n");
        depot.execute("DELETE FROM firefly_eda_outbox WHERE event_type = 'parcel.due' AND event_id <> 'delayed1'");

        TestServer.get().proxy().cut();
        try {
            browser.sees("#trouble", "The outbox is down");
            browser.holds("!/: \\w+Exception$/.test(document.querySelector('#trouble summary').textContent)");
            browser.holds("document.getElementById('trouble').offsetHeight < 70");
            browser.sees("#detail", "This cannot be read while the outbox is down.");
            browser.evaluate("history.go(-2)");
            browser.sees(".pair", "Pending –", "Incoming –", "Delivered –");
            browser.holds("document.querySelector('.chart .line.good').getAttribute('d').includes('L')");
            browser.screenshot("outage");
            browser.evaluate("history.go(2)");
        } finally {
            TestServer.get().proxy().restore();
        }
        browser.sees("#detail", "delayed1\n");
        browser.sees("tbody", "parcel.due");
        // The writer stores twenty a second, and each is delivered twice.
        browser.holds("fetch('api/activity').then(answer => answer.json()).then(({ history }) =>"
                + " history.some(period => period.finished > 5) && history.every(period => !(period.finished > 200)))");
    }
}
