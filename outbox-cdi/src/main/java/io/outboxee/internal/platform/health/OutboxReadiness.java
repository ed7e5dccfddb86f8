package io.outboxee.internal.platform.health;

import io.outboxee.SubscriptionInfo;
import io.outboxee.internal.admin.InboundStatus;
import io.outboxee.internal.admin.StoreStatus;
import io.outboxee.internal.config.OutboxConfig;
import io.outboxee.internal.payload.PayloadCheck;
import io.outboxee.internal.platform.Administration;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/** Down only if the main data source is: through all other trouble, the application can still take orders. */
@Readiness
@ApplicationScoped
public class OutboxReadiness implements HealthCheck {

    @Inject
    OutboxConfig config;

    @Inject
    Administration administration;

    @Inject
    PayloadCheck payloads;

    @Override
    public HealthCheckResponse call() {
        List<StoreStatus> tables = administration.status();
        HealthCheckResponseBuilder response = HealthCheckResponse.named("outbox")
                .status(!(tables.get(0) instanceof StoreStatus.Down))
                .withData("broker", config.provider().label());
        describe(tables.get(0), "", response);
        for (StoreStatus extra : tables.subList(1, tables.size())) {
            describe(extra, extra.connection() + ".", response);
        }
        for (InboundStatus source : administration.inbound()) {
            String key = "inbound." + source.name();
            response.withData(key, source.state().label());
            if (source.reason() != null) {
                response.withData(key + ".reason", "since " + source.since() + ": " + source.reason());
            }
        }
        // The types stay out, as a sender chooses them and this page needs no login.
        long unheard = administration.unheard().values().stream()
                .mapToLong(Long::longValue)
                .sum();
        if (unheard > 0) {
            response.withData("unheard", unheard);
        }
        List<String> lossy = payloads.lossyTypes();
        if (!lossy.isEmpty()) {
            response.withData("lossy-payloads", String.join(", ", lossy));
        }
        return response.build();
    }

    private static void describe(StoreStatus status, String prefix, HealthCheckResponseBuilder response) {
        if (status.error() != null) {
            response.withData(prefix + "error", status.error());
        }
        if (status.stall() != null) {
            response.withData(prefix + "stalled", status.stall());
        }
        if (status instanceof StoreStatus.Up up) {
            response.withData(prefix + "driver", up.store().driver())
                    .withData(prefix + "claim-strategy", up.store().claimStrategy())
                    .withData(prefix + "pending", up.backlog().pending())
                    .withData(prefix + "failed", up.backlog().failed())
                    .withData(prefix + "oldest-pending-seconds", up.backlog().oldestPendingSeconds());
            for (SubscriptionInfo each : up.subscriptions()) {
                response.withData(prefix + each.name() + ".pending", each.pending())
                        .withData(prefix + each.name() + ".failed", each.failed())
                        .withData(prefix + each.name() + ".paused", each.paused());
            }
            up.stalls().forEach((name, stall) -> response.withData(prefix + name + ".stalled", stall));
            if (up.defects() != null) {
                response.withData(prefix + "defects", up.defects());
            }
            if (up.relayOutage() != null) {
                response.withData(prefix + "relay-outage", up.relayOutage());
            }
        }
    }
}
