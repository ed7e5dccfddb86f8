package io.outboxee.internal.console;

import io.outboxee.EventEnvelope;
import io.outboxee.internal.admin.Finder;
import io.outboxee.internal.admin.Match;
import io.outboxee.internal.admin.Snapshot;
import io.outboxee.internal.console.statistics.Cluster;
import io.outboxee.internal.console.statistics.RunningCall;
import io.outboxee.internal.row.DeliveryNote;
import io.outboxee.internal.row.InboundMarks;
import io.outboxee.internal.row.NodeName;
import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.row.StoredRow;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Rows as the API gives them. For one request. */
final class RowViews {

    private static final int ERROR_IN_A_LIST = 4000;

    // More would freeze the page.
    private static final int PAYLOAD_SHOWN = 200_000;

    private final Finder finder;
    private final Supplier<Cluster> cluster;
    private @Nullable Presence presence;
    private @Nullable Registry registry;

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
                .withObjects("deliveries", bySubscription(all))
                .with("headers", start(row.stored().headers(), PAYLOAD_SHOWN))
                .with("payload", start(event.payload(), PAYLOAD_SHOWN))
                .with("payloadLength", event.payload().length());
    }

    /** A finished copy is deleted, so the registrations must tell which other subscriptions have had the event. */
    private List<JsonOut> bySubscription(List<RowState> all) throws SQLException {
        List<JsonOut> deliveries = new ArrayList<>();
        Set<String> finished = new TreeSet<>();
        // Without the outbox row, nothing tells a delivered copy from a discarded one.
        RowState published = all.stream()
                .filter(row -> row.status() == Status.PUBLISHED)
                .findAny()
                .orElse(null);
        if (published != null) {
            registry().listeners().stream()
                    .filter(each -> each.stillHears(published.stored().eventType())
                            && InboundMarks.mayReach(published.stored(), each.id()))
                    .forEach(each -> finished.add(each.subscription()));
            finished.addAll(published.discardedFrom());
        }
        for (RowState copy : all) {
            String subscription = subscriptionOf(copy.ref());
            if (subscription != null) {
                deliveries.add(withNote(summary(copy), copy)
                        .withTexts(
                                "listeners",
                                DeliveryNote.parse(copy.stored().delivery()).madeFor()));
                finished.remove(subscription);
            }
        }
        for (String name : finished) {
            JsonOut view = JsonOut.object().with("subscription", name).with("status", Status.PUBLISHED.name());
            deliveries.add(withOutcomeIn(name, view, Objects.requireNonNull(published)));
        }
        return deliveries;
    }

    /** Adds what became of a published event in one subscription that has no copy of it. */
    JsonOut withOutcomeIn(String subscription, JsonOut view, RowState published) throws SQLException {
        if (published.discardedFrom().contains(subscription)) {
            return view.with("outcome", "DISCARDED");
        }
        if (registry().listenersIn(subscription).noneMatch(each -> InboundMarks.mayReach(published.stored(), each.id()))
                && InboundMarks.isReceived(published.stored())) {
            return view.with("outcome", "NOT_RELAYED");
        }
        List<String> listeners = registry().listenersOffered(subscription, published);
        return view.with("outcome", listeners.isEmpty() ? "EARLIER" : "FINISHED")
                .withTexts("heardBy", listeners);
    }

    private static JsonOut withNote(JsonOut view, RowState row) {
        DeliveryNote note = DeliveryNote.parse(row.stored().delivery());
        return view.withTexts("deliveredTo", note.done())
                .withTexts("owedTo", note.owed())
                .with("thrownAt", note.thrownAt());
    }

    /** Null for a row of the outbox. */
    @Nullable
    String subscriptionOf(RowRef row) throws SQLException {
        String queue = row.queue();
        return queue == null ? null : registry().subscriptionOf(queue);
    }

    /** Those that have the copies, and those that share an unfinished outbox row. A sole subscription goes without saying. */
    private List<String> subscriptionsOf(RowState row, List<RowRef> deliveries) throws SQLException {
        Set<String> names = new TreeSet<>();
        for (RowRef delivery : deliveries) {
            String name = subscriptionOf(delivery);
            if (name != null) {
                names.add(name);
            } else if (row.status() != Status.PUBLISHED && registry().sole().isEmpty()) {
                names.addAll(registry().subscriptionsWanting(row.stored().eventType()));
            }
        }
        return List.copyOf(names);
    }

    private Presence presence() throws SQLException {
        if (presence == null) {
            presence = new Presence(registry(), cluster.get(), Instant.now());
        }
        return presence;
    }

    private Registry registry() throws SQLException {
        if (registry == null) {
            registry = finder.registry();
        }
        return registry;
    }

    private JsonOut common(RowState row, String eventId, List<RowRef> deliveries) throws SQLException {
        StoredRow stored = row.stored();
        RowState.Phase phase = row.phase(Instant.now());
        String node = phase == RowState.Phase.LEASED ? NodeName.in(row.claimedBy()) : null;
        String subscription = subscriptionOf(row.ref());
        boolean orphaned = node != null && presence().isGone(row.claimedBy());
        List<String> away = phase == RowState.Phase.DUE || phase == RowState.Phase.PUT_OFF
                ? presence().awaitedBy(row)
                : List.of();
        return JsonOut.object()
                .withId("id", row.id())
                .with("eventId", eventId)
                .with("status", row.status().name())
                .with(
                        "outcome",
                        row.status() == Status.PUBLISHED && !row.discardedFrom().isEmpty() ? "DISCARDED" : null)
                .withTexts("discardedFrom", row.discardedFrom())
                .with("subscription", subscription)
                .withTexts("subscriptions", subscriptionsOf(row, deliveries))
                .with("token", Snapshot.pack(List.of(new Match(row.id(), row.status(), deliveries))))
                .with("waitingFor", orphaned ? "node" : away.isEmpty() ? waitingFor(phase) : "listener")
                .with("absentListener", away.isEmpty() ? null : String.join(", ", away))
                .with("node", node)
                .with("calling", node == null || orphaned ? null : calling(node, subscription, eventId))
                .with("dueAt", row.dueAt())
                .with("type", stored.eventType())
                .with("key", stored.key() == null ? stored.keyOnceDue() : stored.key())
                .with("attempts", stored.attempts())
                .with("storedAt", stored.storedAt())
                .with("settledAt", row.settledAt());
    }

    /** The subscriber that the node is known to be calling with the row. A node holds many more rows than it has workers. */
    private @Nullable String calling(String node, @Nullable String subscription, String eventId) throws SQLException {
        return presence().cluster().running().stream()
                .filter(each -> each.name().equals(node))
                .flatMap(each -> each.calls().stream())
                .filter(call -> subscription == null || subscription.equals(call.subscription()))
                .filter(call -> call.eventIds().contains(eventId))
                .map(RunningCall::subscriber)
                .findAny()
                .orElse(null);
    }

    private static @Nullable String waitingFor(RowState.Phase phase) {
        return switch (phase) {
            case DUE -> "consumer";
            case LEASED -> "delivery";
            case DELAYED -> "time";
            case PUT_OFF -> "retry";
            case BEHIND_KEY -> "key";
            case FAILED, PUBLISHED -> null;
        };
    }

    private static String start(String text, int length) {
        return text.substring(0, Math.min(text.length(), length));
    }
}
