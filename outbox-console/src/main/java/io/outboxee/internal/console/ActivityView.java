package io.outboxee.internal.console;

import io.outboxee.internal.console.statistics.Cluster;
import io.outboxee.internal.console.statistics.Durations;
import io.outboxee.internal.console.statistics.NodeReport;
import io.outboxee.internal.console.statistics.RunningCall;
import io.outboxee.internal.console.statistics.Sample;
import io.outboxee.internal.console.statistics.SubscriberReport;
import io.outboxee.internal.platform.listener.ListenerMethod;
import io.outboxee.internal.row.TypePatterns;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What the nodes have done and are doing, as the API gives it. */
final class ActivityView {

    private static final int MOST_CALLS = 100;

    private ActivityView() {}

    static JsonOut of(Cluster cluster, List<ListenerMethod> own) {
        List<Map.Entry<NodeReport, RunningCall>> calls = cluster.running().stream()
                .flatMap(node -> node.calls().stream().map(call -> Map.entry(node, call)))
                .sorted(Comparator.comparingLong(each -> -each.getValue().millis()))
                .toList();
        Set<String> knownTypes = new TreeSet<>(cluster.sum(NodeReport::fired).keySet());
        for (SubscriberReport each : cluster.subscribers()) {
            Stream.of(each.types(), each.heard().keySet(), each.fired().keySet())
                    .forEach(knownTypes::addAll);
        }
        return withScope(JsonOut.object(), cluster)
                .withObjects(
                        "subscribers",
                        cluster.subscribers().stream()
                                .map(each -> withRunning(subscriber(each, knownTypes, own), each.id(), cluster))
                                .toList())
                .withObjects(
                        "calls",
                        calls.stream()
                                .limit(MOST_CALLS)
                                .map(each -> call(each.getKey(), each.getValue()))
                                .toList())
                .with("moreCalls", calls.size() >= MOST_CALLS)
                .withCounts("firedOutside", cluster.sum(NodeReport::fired))
                .withObjects(
                        "history",
                        cluster.history().stream().map(ActivityView::sample).toList());
    }

    /** Says whose work the figures cover. */
    static JsonOut withScope(JsonOut view, Cluster cluster) {
        return view.with("node", cluster.own().name())
                .withTexts(
                        "nodes",
                        cluster.running().stream().map(NodeReport::name).toList())
                .with("whyAlone", cluster.whyAlone())
                .with("cannotReport", cluster.cannotSave());
    }

    private static JsonOut withRunning(JsonOut view, String subscriber, Cluster cluster) {
        LongSummaryStatistics millis = cluster.running().stream()
                .flatMap(node -> node.calls().stream())
                .filter(call -> call.subscriber().equals(subscriber))
                .mapToLong(RunningCall::millis)
                .summaryStatistics();
        return view.with("running", millis.getCount()).with("longestRunningMillis", Math.max(0, millis.getMax()));
    }

    private static JsonOut subscriber(SubscriberReport report, Set<String> knownTypes, List<ListenerMethod> own) {
        TypePatterns wanted = TypePatterns.of(Objects.requireNonNullElse(report.globs(), List.of()));
        JsonOut view = JsonOut.object()
                .with("id", report.id())
                .with("subscription", report.subscription())
                .with("patterns", report.patterns())
                .withTexts(
                        "types",
                        knownTypes.stream()
                                .filter(wanted.or(report.types()::contains))
                                .toList())
                .with("calls", report.calls())
                .with("failures", report.failures())
                .withCounts("heard", report.heard())
                .withCounts("fired", report.fired());
        if (report.calls() > 0) {
            view.withDecimal("medianMillis", Durations.quantile(report.durations(), 0.5))
                    .withDecimal("p99Millis", Durations.quantile(report.durations(), 0.99));
        }
        own.stream()
                .filter(listener -> listener.id().equals(report.id()))
                .forEach(listener ->
                        view.with("method", listener.method().name()).with("idempotent", listener.inbox() != null));
        return view;
    }

    private static JsonOut call(NodeReport node, RunningCall call) {
        return JsonOut.object()
                .with("subscriber", call.subscriber())
                .with("subscription", call.subscription())
                .with("millis", call.millis())
                .with("seenAt", Instant.ofEpochMilli(node.at()))
                .with("node", node.name())
                .with("thread", call.thread())
                .with("type", call.eventType())
                .with("eventId", call.eventIds().get(0))
                .with("events", call.events());
    }

    private static JsonOut sample(Sample sample) {
        JsonOut view =
                JsonOut.object().with("at", Instant.ofEpochMilli(sample.at())).with("seconds", sample.millis() / 1000);
        // If no node could even read the table, nothing is known of the period, and the chart has a gap.
        if (sample.pending() != Sample.UNKNOWN || sample.allFinished() > 0) {
            view.withDecimal("finished", sample.allFinished() * 1000.0 / (double) sample.millis());
        }
        if (sample.pending() != Sample.UNKNOWN) {
            view.with("pending", sample.pending()).with("failed", sample.failed());
        }
        return sample.storedPerSecond() < 0 ? view : view.withDecimal("stored", sample.storedPerSecond());
    }
}
