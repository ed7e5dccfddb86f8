package io.outboxee.internal.console;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.admin.Finder;
import io.outboxee.internal.admin.Snapshot;
import io.outboxee.internal.console.statistics.Cluster;
import io.outboxee.internal.console.statistics.NodeReport;
import io.outboxee.internal.console.statistics.RunningCall;
import io.outboxee.internal.model.DeliveryNote;
import io.outboxee.internal.model.Match;
import io.outboxee.internal.model.NodeName;
import io.outboxee.internal.model.Parking;
import io.outboxee.internal.model.RowRef;
import io.outboxee.internal.model.RowState;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.model.StoredRow;
import io.outboxee.internal.model.SubscriptionState;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Rows as the API gives them. For one request. */
final class RowViews {

    private static final int ERROR_IN_A_LIST = 4000;

    // More would freeze the page.
    private static final int PAYLOAD_SHOWN = 200_000;

    private final Finder finder;
    private final Supplier<Cluster> cluster;
    private @Nullable List<NodeReport> nodes;

    RowViews(Finder finder, Supplier<Cluster> cluster) {
        this.finder = finder;
        this.cluster = cluster;
    }

    JsonOut summary(RowState row) throws SQLException {
        return summary(row, List.of(row.ref()));
    }

    /** The row stands for all of these deliveries of its event. */
    JsonOut summary(RowState row, List<RowRef> deliveries) throws SQLException {
        String error = row.error();
        return common(row, finder.eventId(row), deliveries)
                .with("error", error == null ? null : start(error, ERROR_IN_A_LIST));
    }

    JsonOut detail(RowState row) throws SQLException {
        EventEnvelope event = finder.open(row);
        List<RowState> all = finder.deliveries(row.id()).stream()
                .filter(each ->
                        Objects.equals(each.stored().eventId(), row.stored().eventId()))
                .toList();
        List<RowRef> worst = all.stream()
                .filter(each -> each.status() == row.status())
                .map(RowState::ref)
                .toList();
        return withNote(common(row, event.eventId(), worst.isEmpty() ? List.of(row.ref()) : worst), row)
                .with("error", row.error())
                .with("destination", event.destination())
                .with("claimedBy", row.claimedBy())
                .with("causationId", event.causationId().orElse(null))
                .withObjects("deliveries", bySubscription(row, all))
                .with("headers", start(row.stored().headers(), PAYLOAD_SHOWN))
                .with("payload", start(event.payload(), PAYLOAD_SHOWN))
                .with("payloadLength", event.payload().length());
    }

    /** A finished copy is deleted, so for those the registrations tell who was given one. */
    private List<JsonOut> bySubscription(RowState event, List<RowState> all) throws SQLException {
        List<JsonOut> deliveries = new ArrayList<>();
        List<String> unfinished = new ArrayList<>();
        for (RowState copy : all) {
            if (copy.origin() != null) {
                deliveries.add(withNote(summary(copy), copy));
                unfinished.add(copy.origin().subscription());
            }
        }
        RowState original =
                all.stream().filter(row -> row.origin() == null).findAny().orElse(event);
        if (original.origin() == null && original.status() != Status.PUBLISHED) {
            return deliveries;
        }
        Instant routed = original.origin() == null && original.settledAt() != null
                ? original.settledAt()
                : original.stored().storedAt();
        for (SubscriptionState each : finder.registry().subscriptions()) {
            boolean wanted = each.registrations().stream()
                    .anyMatch(listener -> listener.types().test(event.stored().eventType())
                            && !listener.registeredAt().isAfter(routed));
            if (wanted && !unfinished.contains(each.name())) {
                deliveries.add(
                        JsonOut.object().with("subscription", each.name()).with("status", "FINISHED"));
            }
        }
        return deliveries;
    }

    private static JsonOut withNote(JsonOut view, RowState row) {
        DeliveryNote note = DeliveryNote.parse(row.stored().delivery());
        return view.withTexts("deliveredTo", note.done())
                .withTexts("owedTo", note.owed())
                .with("thrownAt", note.thrownAt());
    }

    private JsonOut common(RowState row, String eventId, List<RowRef> deliveries) {
        StoredRow stored = row.stored();
        Instant until = row.claimedUntil();
        String waitingFor = waitingFor(row);
        String node = "delivery".equals(waitingFor) ? NodeName.in(row.claimedBy()) : null;
        return JsonOut.object()
                .withId("id", row.id())
                .with("eventId", eventId)
                .with("status", row.status().name())
                .with("subscription", row.ref().subscription())
                .withTexts(
                        "subscriptions",
                        deliveries.stream()
                                .map(RowRef::subscription)
                                .filter(Objects::nonNull)
                                .distinct()
                                .sorted()
                                .toList())
                .with("token", Snapshot.pack(List.of(new Match(row.id(), row.status(), deliveries))))
                .with("waitingFor", waitingFor)
                .with("node", node)
                .with("calling", node == null ? null : calling(node, row, eventId))
                .with("dueAt", until != null && until.isBefore(Parking.EARLIEST) ? until : null)
                .with("type", stored.eventType())
                .with("key", stored.key())
                .with("attempts", stored.attempts())
                .with("storedAt", stored.storedAt())
                .with("settledAt", row.settledAt());
    }

    /** The subscriber that the node is known to be calling with the row. A node holds many more rows than it has workers. */
    private @Nullable String calling(String node, RowState row, String eventId) {
        if (nodes == null) {
            nodes = cluster.get().running();
        }
        return nodes.stream()
                .filter(each -> each.name().equals(node))
                .flatMap(each -> each.calls().stream())
                .filter(call ->
                        row.origin() == null || row.origin().subscription().equals(call.subscription()))
                .filter(call -> call.eventIds().contains(eventId))
                .map(RunningCall::subscriber)
                .findAny()
                .orElse(null);
    }

    private static @Nullable String waitingFor(RowState row) {
        Instant until = row.claimedUntil();
        if (row.status() != Status.PENDING) {
            return null;
        }
        if (until == null || until.isBefore(Instant.now())) {
            return "consumer";
        }
        if (until.equals(Parking.BEHIND_KEY)) {
            return "key";
        }

        return row.claimedBy() == null ? "time" : "delivery";
    }

    private static String start(String text, int length) {
        return text.substring(0, Math.min(text.length(), length));
    }
}
