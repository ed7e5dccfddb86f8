package io.outboxee.internal.console;

import io.outboxee.SubscriptionInfo;
import io.outboxee.internal.admin.InboundStatus;
import io.outboxee.internal.admin.StatusMonitor;
import io.outboxee.internal.admin.StoreStatus;
import io.outboxee.internal.console.statistics.Cluster;
import io.outboxee.internal.console.statistics.NodeReport;
import io.outboxee.internal.console.statistics.Sample;
import io.outboxee.internal.store.jdbc.Database;
import io.outboxee.internal.store.jdbc.Sql;
import io.outboxee.internal.store.jdbc.queue.CopyTable;
import io.outboxee.internal.subscription.registry.RegisteredListener;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The subscriptions, and the brokers' sources, as the API gives them. */
final class SubscriptionViews {

    private final StoreStatus.Up up;
    private final Cluster cluster;
    private final Database outbox;
    private final Presence presence;
    private final List<Sample> history;

    SubscriptionViews(StoreStatus.Up up, Cluster cluster, Database outbox) {
        this.up = up;
        this.cluster = cluster;
        this.outbox = outbox;
        presence = new Presence(up.registry(), cluster, Instant.now());
        history = cluster.history();
    }

    /** Adds them to an overview, with what holds for all of them together. */
    void addTo(JsonOut overview) throws SQLException {
        List<JsonOut> subscriptions = new ArrayList<>();
        for (SubscriptionInfo each : up.subscriptions()) {
            subscriptions.add(subscription(each));
        }
        ActivityView.withScope(overview, cluster)
                .withObjects("subscriptions", subscriptions)
                .withCounts("unheard", cluster.sum(NodeReport::unheard))
                // Only a node that sends to the broker notices its outage, and this one may only write.
                .with("relayOutage", fromAnyNode(NodeReport::relayOutage));
        Cluster.rate(history, Sample::allFinished).ifPresent(rate -> overview.withDecimal("rate", rate));
    }

    /** From this size on, a backlog is counted in the background, and its figures lag. */
    static boolean isEstimate(long count) {
        return count >= StatusMonitor.QUICK_ROWS;
    }

    private JsonOut subscription(SubscriptionInfo info) throws SQLException {
        String name = info.name();
        JsonOut view = JsonOut.object()
                .with("name", name)
                .with("paused", info.paused())
                .with("rebuildable", info.rebuildable())
                .with("pausing", info.paused() && !hasStopped(name))
                .with(
                        "calls",
                        cluster.running().stream()
                                .mapToLong(node -> node.callsIn(name))
                                .sum())
                .with("rateLimit", fromAnyNode(node -> node.rateLimits().get(name)))
                .with("copied", cluster.sum(NodeReport::copied).getOrDefault(name, 0L))
                .withObjects("away", awayListeners(name))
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
                .withTexts("nodes", nodesOf(name).stream().map(NodeReport::name).toList())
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
        info.progress()
                .ifPresent(progress -> view.with(
                        "backfill",
                        JsonOut.object()
                                .with("stage", progress.stage().name())
                                .with("since", progress.since())
                                .with("queued", progress.queued())
                                .with("percent", progress.percent())));
        return view;
    }

    private @Nullable String fromAnyNode(Function<NodeReport, @Nullable String> value) {
        for (NodeReport node : cluster.running()) {
            String known = value.apply(node);
            if (known != null) {
                return known;
            }
        }
        return null;
    }

    /** A node that has stopped cleanly leaves the registry at once, while its last report still looks fresh. */
    private List<NodeReport> nodesOf(String name) {
        List<RegisteredListener> listeners = up.registry().listenersIn(name).toList();
        boolean deserted = !listeners.isEmpty() && listeners.stream().allMatch(presence::isAway);
        return cluster.running().stream()
                .filter(node -> !deserted && node.consumes().contains(name))
                .toList();
    }

    /** A node may begin calls until it has read the pause, so its lack of calls counts only after that. */
    private boolean hasStopped(String name) {
        return cluster.whyAlone() == null
                && nodesOf(name).stream().allMatch(node -> node.obeysPauseOf(name) && node.callsIn(name) == 0);
    }

    private List<JsonOut> awayListeners(String subscription) throws SQLException {
        List<JsonOut> away = new ArrayList<>();
        for (RegisteredListener listener :
                up.registry().listenersIn(subscription).filter(presence::isAway).toList()) {
            long waiting = outbox.inOwnTransaction(session -> session.numbers(Sql.of(
                            "SELECT COUNT(*) FROM (?) seen",
                            session.dialect()
                                    .first(
                                            StatusMonitor.QUICK_ROWS,
                                            "id",
                                            CopyTable.queue(session, listener.ownQueue())
                                                    .fromPending("1 = 1"))))
                    .get(0));
            away.add(JsonOut.object()
                    .with("listener", listener.id())
                    .with("waiting", waiting)
                    .with("orMore", isEstimate(waiting)));
        }
        return away;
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
                .with("ambiguous", source.ambiguous())
                .with("tombstones", source.tombstones())
                .with("lastMessage", source.lastMessage());
    }
}
