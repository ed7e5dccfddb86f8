package io.outboxee.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.outboxee.PermanentFailure;
import io.outboxee.internal.admin.StatusMonitor;
import io.outboxee.internal.console.statistics.Activity;
import io.outboxee.internal.console.statistics.ArrivalCounter;
import io.outboxee.internal.console.statistics.Arrivals;
import io.outboxee.internal.console.statistics.Cluster;
import io.outboxee.internal.console.statistics.Durations;
import io.outboxee.internal.console.statistics.NodeMonitor;
import io.outboxee.internal.console.statistics.NodeReport;
import io.outboxee.internal.console.statistics.NodeReports;
import io.outboxee.internal.console.statistics.RunningCall;
import io.outboxee.internal.console.statistics.Sample;
import io.outboxee.internal.console.statistics.SubscriberReport;
import io.outboxee.internal.consume.Subscriber;
import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.NodeName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the console is told of rates, calls and nodes. */
@OnEachDatabase
class ActivityTest extends SubscriptionContract {

    private static final Duration PERIOD = Duration.ofMillis(Sample.SHORT);
    private static final int QUICK_ROWS = 10;

    private final Activity activity = new Activity(clock);

    @BeforeEach
    void atTheStartOfAMinute() {
        clock.advance(Duration.ofMillis(Sample.LONG - clock.millis() % Sample.LONG));
    }

    /** A node whose work is counted in this activity, and which has registered its listeners. */
    private TestNode node(Activity activity, Subscriber... listeners) {
        TestNode node = node(Stream.of(listeners).map(activity::measuring).toArray(Subscriber[]::new));
        node.observer = activity;
        return node.drain();
    }

    private NodeMonitor monitorOf(TestNode node, Activity activity, String... consumes) {
        StatusMonitor status = new StatusMonitor(node.store(), node.engine::status, QUICK_ROWS, Runnable::run, clock);
        NodeMonitor monitor = new NodeMonitor(
                node.store(),
                node.engine,
                Map::of,
                activity,
                List.of(consumes),
                () -> StatusMonitor.statusOf(List.of(status)).get(0),
                Runnable::run,
                clock);
        monitor.tick();
        return monitor;
    }

    private void endPeriod(NodeMonitor... monitors) {
        clock.advance(PERIOD);
        List.of(monitors).forEach(NodeMonitor::tick);
    }

    @Test
    void ratesAreWhatHappenedWhateverTheBacklogDoes() {
        TestNode node = node(activity, Listener.named("a"));
        NodeMonitor monitor = monitorOf(node, activity, "default");
        publish(events("first", 20, null));
        node.drain();
        publish(events("backlog", 5 * QUICK_ROWS, null));
        endPeriod(monitor);
        db.update("DELETE FROM firefly_eda_outbox WHERE event_id LIKE 'backlog%' AND event_id <> 'backlog49'");
        publish(events("second", 9, null));
        node.drain();
        endPeriod(monitor);
        endPeriod(monitor);

        Cluster cluster = monitor.cluster();

        assertThat(cluster.history())
                .extracting(Sample::allFinished, Sample::storedPerSecond, Sample::pending)
                .containsExactly(tuple(20L, 14.0, 50L), tuple(10L, 1.8, 0L), tuple(0L, 0.0, 0L));
        assertThat(Cluster.rate(cluster.history(), Sample::allFinished)).hasValue(1);
        assertThat(cluster.whyAlone()).isNull();
    }

    @Test
    void arrivalsLeaveOutWhatWasRolledBack() throws SQLException {
        publish(event("before"));
        long last = node().store().subscriptions().lastOutboxId();
        try (Transaction rolledBack = begin()) {
            rolledBack.store().insert(events("never", 5, null));
        }
        publish(event("a"), event("b"));

        assertThat(Arrivals.after(node().store().database(), last))
                .returns(2L, Arrivals::count)
                .returns(id("b"), Arrivals::lastId);
    }

    @Test
    void aRowThatCommitsLateIsCountedOnce() throws SQLException {
        assumeTrue(overlapsTransactions());
        publish(event("before"));
        ArrivalCounter counter = new ArrivalCounter(node().store());
        try (Transaction slow = begin()) {
            slow.store().insert(events("late", 3, null));
            try (Transaction rolledBack = begin()) {
                rolledBack.store().insert(events("never", 2, null));
            }
            publish(event("quick"));
            assertThat(counter.next(clock.instant()))
                    .extracting(Arrivals.Kind::lastId)
                    .containsExactly(id("quick"));
            slow.connection().commit();
        }
        publish(event("next"));

        assertThat(new Arrivals(counter.next(clock.instant()), 0).count()).isEqualTo(4);
        assertThat(counter.next(clock.instant())).isEmpty();
    }

    @Test
    void nodesSeeEachOtherAndTheHistoryOutlivesThem() {
        Activity ofSecond = new Activity(clock);
        TestNode first =
                node(activity, Listener.named("model"), Listener.named("mail").in("mail"));
        TestNode second =
                node(ofSecond, Listener.named("model"), Listener.named("mail").in("mail"));
        NodeMonitor one = monitorOf(first, activity, "default", "mail");
        NodeMonitor other = monitorOf(second, ofSecond, "default", "mail");
        publish(events("a", 4, null));
        first.drain();
        publish(events("b", 6, null));
        second.drain();
        endPeriod(one, other);

        Cluster both = one.cluster();
        assertThat(both.whyAlone()).isNull();
        assertThat(both.running()).hasSize(2);
        // Ten events came for two subscriptions, so what has come equals what is finished.
        assertThat(both.history())
                .extracting(Sample::storedPerSecond, Sample::allFinished)
                .containsExactly(tuple(4.0, 20L));
        assertThat(both.subscribers())
                .extracting(
                        SubscriberReport::id,
                        SubscriberReport::calls,
                        each -> each.durations().get(0))
                .containsExactly(tuple("model", 10L, 10L), tuple("mail", 10L, 10L));

        clock.advance(Duration.ofMinutes(58));
        one.tick();
        Cluster later = one.cluster();
        assertThat(later.running()).hasSize(1);
        assertThat(later.history().get(0))
                .returns(Sample.LONG, Sample::millis)
                .returns(Map.of("default", 10L, "mail", 10L), Sample::finished);
        assertThat(later.history().stream().mapToLong(Sample::millis).sum()).isEqualTo(58 * Sample.LONG + Sample.SHORT);

        clock.advance(Duration.ofMinutes(3).minus(PERIOD));
        one.tick();
        assertThat(db.rows("SELECT node FROM firefly_eda_nodes")).hasSize(1);
    }

    @Test
    void theReportOfAnEarlierReleaseStillCounts() throws SQLException {
        TestNode node = node(activity, Listener.named("a"));
        String report = """
                {"name":"7@old","startedAt":%1$d,"at":%1$d,"consumes":["default"],"stalls":{},"calls":[],"fired":{"t":2},"history":[],
                 "subscribers":[{"id":"a","subscription":"default","types":["t"],"patterns":"t","calls":3,"failures":0,
                                 "durations":{},"heard":{},"fired":{}}]}
                """.formatted(clock.millis());
        new NodeReports(node.store().database()).save("7@old:1", report, clock.instant());

        Cluster cluster = monitorOf(node, activity, "default").cluster();

        assertThat(cluster.running()).hasSize(2);
        assertThat(cluster.sum(NodeReport::copied)).isEmpty();
        assertThat(cluster.subscribers()).extracting(SubscriberReport::calls).containsExactly(3L);
        assertThat(cluster.others().get(0).obeysPauseOf("default")).isTrue();
    }

    @Test
    void eachListenersCallsAreCountedAndTimedForFiveMinutes() {
        Listener slow = new Listener("slow", "*", event -> {
            clock.advance(Duration.ofMillis(event.eventId().equals("e7") ? 2000 : 20));
            if (event.eventId().equals("e3")) {
                throw new PermanentFailure("no good");
            }
        });
        TestNode node = node(activity, Listener.named("quick"), slow);
        publish(events("e", 10, null));
        node.drain();

        List<SubscriberReport> reports = activity.subscribers();

        assertThat(reports)
                .extracting(SubscriberReport::id, SubscriberReport::calls, SubscriberReport::failures)
                .containsExactly(tuple("quick", 10L, 0L), tuple("slow", 10L, 1L));
        assertThat(Durations.quantile(reports.get(1).durations(), 0.5)).isCloseTo(20, withinPercentage(5));
        assertThat(Durations.quantile(reports.get(1).durations(), 0.99)).isCloseTo(2000, withinPercentage(5));
        clock.advance(Duration.ofMinutes(5));
        assertThat(activity.subscribers().get(1))
                .returns(0L, SubscriberReport::calls)
                .returns(Map.of("thing.happened", 10L), SubscriberReport::heard);
    }

    @Test
    void aRunningCallIsSeenWithItsAgeAndOwnsWhatItFires() {
        List<RunningCall> seen = new ArrayList<>();
        List<String> holders = new ArrayList<>();
        NewRow effect = new NewRow("effect", "thing.noted", "things", "{}", Map.of(), null, null, false);
        TestNode node = node(activity, Listener.doing(event -> {
            clock.advance(Duration.ofSeconds(3));
            seen.addAll(activity.calls());
            holders.add(NodeName.in(row("cause", "claimed_by").get(0)));
            activity.committed(List.of(effect));
        }));
        publish(event("cause"));
        node.drain();
        activity.committed(List.of(event("outside")));

        assertThat(seen)
                .extracting(RunningCall::subscriber, RunningCall::millis, RunningCall::eventIds)
                .containsExactly(tuple("listener", 3000L, List.of("cause")));
        assertThat(holders)
                .singleElement()
                .asString()
                .startsWith(ProcessHandle.current().pid() + "@");
        assertThat(activity.calls()).isEmpty();
        assertThat(activity.subscribers().get(0).fired()).isEqualTo(Map.of("thing.noted", 1L));
        assertThat(activity.firedOutside()).isEqualTo(Map.of("thing.happened", 1L));
    }
}
