package io.outboxee.internal.console;

import io.outboxee.internal.admin.Finder;
import io.outboxee.internal.admin.StoreStatus;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.config.RelayConfig;
import io.outboxee.internal.console.statistics.Arrivals;
import io.outboxee.internal.console.statistics.Deliveries;
import io.outboxee.internal.console.statistics.NodeStatistics;
import io.outboxee.internal.platform.Administration;
import io.outboxee.internal.platform.Outbox;
import io.outboxee.internal.platform.listener.ListenerCatalog;
import io.outboxee.internal.platform.listener.ListenerMethod;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of one connection, and how this node is set up. The page asks for it every few seconds. */
@Dependent
class Overview {

    @Inject
    OutboxConfig config;

    @Inject
    Administration administration;

    @Inject
    ListenerCatalog listeners;

    @Inject
    NodeStatistics statistics;

    @Inject
    Outbox outbox;

    /** With the {@code lastId} of an earlier answer, it also tells how many rows have a higher id. */
    JsonOut of(String connection, Fields fields) throws SQLException {
        Long since = fields.id("since").orElse(null);
        fields.refuseOthers();
        JsonOut overview = setup().with("connection", connection).with("now", Instant.now());
        overview.withObjects(
                "sources",
                administration.inbound().stream()
                        .filter(source -> source.connection().equals(connection))
                        .map(SubscriptionViews::source)
                        .toList());
        if (config.keepPublished() != null) {
            overview.with("keepPublishedSeconds", config.keepPublished().toSeconds());
        }
        if (config.keepInbox() != null) {
            overview.with("keepInboxSeconds", config.keepInbox().toSeconds());
        }
        for (StoreStatus status : administration.status()) {
            if (!status.connection().equals(connection)) {
                continue;
            }
            overview.with("stalled", status.stall());
            if (status instanceof StoreStatus.Up up) {
                addState(overview, up, since);
            } else if (status instanceof StoreStatus.Down down) {
                overview.with("down", down.error());
            } else {
                overview.with("busy", status.error());
            }
        }
        return overview;
    }

    private void addState(JsonOut overview, StoreStatus.Up up, @Nullable Long since) throws SQLException {
        Finder finder = administration.store(up.connection()).finder();
        Arrivals arrivals = since == null
                ? new Arrivals(List.of(), finder.lastId())
                : statistics.arrivalsAfter(up.connection(), since);
        overview.with("database", up.store().server())
                .with("strategy", up.store().claimStrategy())
                .with("defects", up.defects())
                .with("trouble", up.error())
                .with("pending", up.backlog().pending())
                .with("pendingDeliveries", Deliveries.pending(up))
                .with("failed", up.backlog().failed())
                .with(
                        "pendingIsEstimate",
                        SubscriptionViews.isEstimate(up.backlog().pending()))
                .with(
                        "failedIsEstimate",
                        SubscriptionViews.isEstimate(up.backlog().failed()))
                .with("oldestPendingSeconds", up.backlog().oldestPendingSeconds())
                .with("stored", arrivals.count())
                .withId("lastId", arrivals.lastId());
        new SubscriptionViews(
                        up,
                        statistics.cluster(up.connection()),
                        outbox.table(up.connection()).store().database())
                .addTo(overview);
    }

    private JsonOut setup() {
        return JsonOut.object()
                .with("provider", config.provider().label())
                .withTexts("connections", config.connections())
                .with("table", config.store().table().toString())
                .with("consumes", config.consumerEnabled())
                .with("maxAttempts", config.engine().maxAttempts())
                .with("blocksOnFailure", config.engine().blockOnFailure())
                .with("relay", relay(config.relay()))
                .withObjects(
                        "listeners",
                        listeners.inCallingOrder().stream()
                                .map(Overview::listener)
                                .toList());
    }

    private static @Nullable JsonOut relay(RelayConfig relay) {
        return relay.downstream() == null
                ? null
                : JsonOut.object()
                        .with("downstream", relay.downstream())
                        .with("types", relay.events().toString());
    }

    private static JsonOut listener(ListenerMethod listener) {
        return JsonOut.object()
                .with("id", listener.id())
                .with("method", listener.method().name())
                .with("types", listener.types().toString())
                .with("order", listener.order())
                .with("idempotent", listener.inbox() != null);
    }
}
