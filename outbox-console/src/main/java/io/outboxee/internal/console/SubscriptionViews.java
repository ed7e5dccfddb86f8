package io.outboxee.internal.console;

import io.outboxee.SubscriptionInfo;
import io.outboxee.internal.admin.InboundStatus;
import io.outboxee.internal.admin.StatusMonitor;
import io.outboxee.internal.admin.StoreStatus;
import io.outboxee.internal.console.statistics.Cluster;
import io.outboxee.internal.console.statistics.NodeReport;
import io.outboxee.internal.console.statistics.Sample;
import io.outboxee.internal.subscription.registry.SubscriptionState;
import java.util.List;

/** The subscriptions, and the brokers' sources, as the API gives them. */
final class SubscriptionViews {

    private SubscriptionViews() {}

    /** Adds them to an overview, with the rate of all together. */
    static void addTo(JsonOut overview, StoreStatus.Up up, Cluster cluster) {
        List<Sample> history = cluster.history();

        ActivityView.withScope(overview, cluster)
                .withObjects(
                        "subscriptions",
                        up.subscriptions().stream()
                                .map(each -> subscription(each, up, cluster, history))
                                .toList());
        Cluster.rate(history, Sample::allFinished).ifPresent(rate -> overview.withDecimal("rate", rate));
    }

    /** From this size on, a backlog is counted in the background, and its figures lag. */
    static boolean isEstimate(long count) {
        return count >= StatusMonitor.QUICK_ROWS;
    }

    private static JsonOut subscription(
            SubscriptionInfo info, StoreStatus.Up up, Cluster cluster, List<Sample> history) {
        String name = info.name();
        JsonOut view = JsonOut.object()
                .with("name", name)
                .with("paused", info.paused())
                .with("pending", info.pending())
                .with("pendingIsEstimate", isEstimate(info.pending()))
                .with("failed", info.failed())
                .with("failedIsEstimate", isEstimate(info.failed()))
                .with("oldestPendingSeconds", info.oldestPending().toSeconds())
                .with("lastSeen", info.lastSeen().orElse(null))
                .withTexts("listeners", info.listenerIds())
                .with(
                        "deployed",
                        cluster.subscribers().stream()
                                .anyMatch(each -> each.subscription().equals(name)))
                .withTexts(
                        "nodes",
                        cluster.running().stream()
                                .filter(node -> node.consumes().contains(name))
                                .map(NodeReport::name)
                                .toList())
                .withObjects(
                        "stalls",
                        cluster.running().stream()
                                .filter(node -> node.stalls().containsKey(name))
                                .map(node -> JsonOut.object()
                                        .with("node", node.name())
                                        .with("reason", node.stalls().get(name)))
                                .toList());
        Cluster.rate(history, sample -> sample.finished().getOrDefault(name, 0L))
                .ifPresent(rate -> view.withDecimal("rate", rate));
        up.registry()
                .find(name)
                .map(SubscriptionState::backfill)
                .ifPresent(backfill -> view.with(
                        "backfill",
                        JsonOut.object()
                                .with("since", backfill.since())
                                .withId("atId", backfill.cursor())
                                .withId("lastId", backfill.lastId())));
        return view;
    }

    static JsonOut source(InboundStatus source) {
        return JsonOut.object()
                .with("name", source.name())
                .with("provider", source.provider())
                .with("source", source.source())
                .with("state", source.state().label())
                .with("since", source.since())
                .with("reason", source.reason())
                .with("stored", source.stored())
                .with("duplicates", source.duplicates())
                .with("unreadable", source.unreadable())
                .with("lastMessage", source.lastMessage());
    }
}
