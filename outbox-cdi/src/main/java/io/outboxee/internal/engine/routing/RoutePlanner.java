package io.outboxee.internal.engine.routing;

import io.outboxee.internal.model.Copy;
import io.outboxee.internal.model.DeliveryNote;
import io.outboxee.internal.model.InboundMarks;
import io.outboxee.internal.model.Parking;
import io.outboxee.internal.model.Registration;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.RoutedRow;
import io.outboxee.internal.model.RowState;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.model.StoredRow;
import io.outboxee.internal.model.SubscriptionState;
import io.outboxee.internal.store.Copies;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which copies to make of one batch of outbox rows. Each subscriber gets an event through one subscription.
 * While it is registered in several, a key stays with the one that still has copies of it, so a move keeps the order.
 */
final class RoutePlanner {
    private final Registry registry;
    private final Copies copies;
    private final Map<Identity, List<Place>> places = new LinkedHashMap<>();
    private final Map<String, List<Identity>> wantingByType = new HashMap<>();
    private final Map<List<Object>, String> chosen = new HashMap<>();

    RoutePlanner(Registry registry, Copies copies) {
        this.registry = registry;
        this.copies = copies;
        for (SubscriptionState state : registry.subscriptions()) {
            for (Registration each : state.registrations()) {
                if (!each.isPlaceholder()
                        || registry.ownedBy(state.owner()).allMatch(RoutePlanner::hasNoSubscriberOfItsOwn)) {
                    places.computeIfAbsent(new Identity(state.owner(), each.subscriber()), unused -> new ArrayList<>())
                            .add(new Place(state.name(), each));
                }
            }
        }
    }

    List<RoutedRow> route(List<RowState> rows) throws SQLException {
        List<RoutedRow> routes = new ArrayList<>();
        Set<String> heldKeys = new HashSet<>();
        for (RowState row : rows) {
            String key = row.stored().key();
            Optional<RoutedRow> route = heldKeys.contains(key) ? Optional.empty() : route(row);
            route.ifPresent(routes::add);
            if (route.isEmpty() && key != null) {
                heldKeys.add(key);
            }
        }
        return routes;
    }

    private Optional<RoutedRow> route(RowState row) throws SQLException {
        StoredRow stored = row.stored();
        DeliveryNote note = DeliveryNote.parse(stored.delivery());
        List<Identity> wanting = wantingByType.computeIfAbsent(stored.eventType(), this::wanting);
        boolean failed = row.status() == Status.FAILED;
        if (note.isFromLaterRelease() || (!failed && !satisfy(wanting, note, stored.eventType()))) {
            return Optional.empty();
        }
        Map<String, List<String>> bySubscription = new LinkedHashMap<>();
        for (Identity subscriber : wanting) {
            if (!note.done().contains(subscriber.id) && InboundMarks.mayReach(stored, subscriber.id)) {
                bySubscription
                        .computeIfAbsent(subscriptionFor(subscriber, stored.key()), unused -> new ArrayList<>(2))
                        .add(subscriber.id);
            }
        }
        List<Copy> made = new ArrayList<>();
        bySubscription.forEach((subscription, ids) -> made.add(copy(row, note, subscription, ids, bySubscription)));
        if (failed
                ? made.stream().noneMatch(copy -> copy.status() == Status.FAILED)
                : made.isEmpty() && InboundMarks.isUnreadable(stored)) {
            return withFailureInSight(row, note, made);
        }
        return Optional.of(new RoutedRow(row, made));
    }

    /** Whoever failed the row is gone. In the outbox it would block its key for all, so a default subscription gets it. */
    private Optional<RoutedRow> withFailureInSight(RowState row, DeliveryNote note, List<Copy> made) {
        return registry.subscriptions().stream()
                .filter(state -> !state.registrations().isEmpty())
                .map(SubscriptionState::name)
                .min(Comparator.comparing(name -> !isDefault(name)))
                .map(keeper -> {
                    List<String> ids = new ArrayList<>(note.owed());
                    made.stream()
                            .filter(copy -> copy.subscription().equals(keeper))
                            .forEach(copy -> ids.addAll(copy.note().routedTo()));
                    made.removeIf(copy -> copy.subscription().equals(keeper));
                    made.add(new Copy(
                            row.id(),
                            keeper,
                            DeliveryNote.of(note.done(), note.owed())
                                    .withRoutedTo(ids.isEmpty() ? List.of(Registration.ANY) : ids),
                            Status.FAILED,
                            true,
                            null));
                    return new RoutedRow(row, made);
                });
    }

    private Copy copy(
            RowState row, DeliveryNote note, String subscription, List<String> ids, Map<String, List<String>> all) {
        List<String> owed = note.owed().stream()
                .filter(id -> ids.contains(id)
                        || (ids.contains(Registration.ANY)
                                && all.values().stream().noneMatch(others -> others.contains(id))))
                .toList();
        DeliveryNote own = DeliveryNote.of(note.done(), owed).withRoutedTo(ids).withAmbiguous(note.ambiguous());
        boolean troubled = row.status() == Status.FAILED
                || row.stored().attempts() > 0
                || !note.owed().isEmpty();
        // A row that names nobody was in trouble with a default subscription, where one wants it. But a message that
        // was
        // stored as ambiguous is so for all.
        if (!troubled
                || (note.owed().isEmpty()
                        ? !note.ambiguous()
                                && !isDefault(subscription)
                                && all.keySet().stream().anyMatch(this::isDefault)
                        : owed.isEmpty())) {
            return Copy.fresh(row.id(), subscription, own);
        }
        Instant until = row.claimedUntil();
        boolean waits = row.status() == Status.PENDING && until != null && until.isBefore(Parking.EARLIEST);
        return new Copy(row.id(), subscription, own, row.status(), true, waits ? until : null);
    }

    private boolean isDefault(String subscription) {
        return registry.find(subscription)
                .filter(state -> state.owner().equals(subscription))
                .isPresent();
    }

    private List<Identity> wanting(String eventType) {
        return places.entrySet().stream()
                .filter(each -> each.getValue().stream()
                        .anyMatch(place -> place.registration.types().test(eventType)))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Whether all are registered that the row's writer, or an earlier delivery, knew of. */
    private boolean satisfy(List<Identity> wanting, DeliveryNote note, String eventType) {
        boolean named = !note.listened();
        List<String> owed = new ArrayList<>(note.owed());
        for (Identity subscriber : wanting) {
            if (subscriber.id.equals(Registration.ANY)) {
                return true;
            }
            owed.remove(subscriber.id);
            named = named
                    || (!subscriber.id.equals(DeliveryNote.RELAY)
                            && placesOf(subscriber).stream()
                                    .anyMatch(place ->
                                            place.registration.types().exact().contains(eventType)));
        }
        return named && owed.isEmpty();
    }

    private String subscriptionFor(Identity subscriber, @Nullable String key) throws SQLException {
        List<Object> question = List.of(subscriber, Objects.requireNonNullElse(key, ""));
        String answer = chosen.get(question);
        if (answer == null) {
            answer = choose(subscriber, key);
            chosen.put(question, answer);
        }
        return answer;
    }

    private String choose(Identity subscriber, @Nullable String key) throws SQLException {
        String preferred = preferred(placesOf(subscriber));
        for (SubscriptionState other : registry.subscriptions()) {
            if (key != null
                    && !other.name().equals(preferred)
                    && mayHold(other, subscriber)
                    && copies.areOwed(other.name(), subscriber.id, key)) {
                return other.name();
            }
        }
        return preferred;
    }

    private static boolean mayHold(SubscriptionState state, Identity subscriber) {
        return state.owner().equals(subscriber.owner)
                && state.registrations().stream()
                        .anyMatch(each ->
                                each.isPlaceholder() || each.subscriber().equals(subscriber.id));
    }

    /** The newest of those that nodes still have. */
    private static String preferred(List<Place> all) {
        if (all.size() == 1) {
            return all.get(0).subscription;
        }
        Instant lastSeen = Collections.max(
                all.stream().map(place -> place.registration.seenAt()).toList());
        return all.stream()
                .filter(place ->
                        !place.registration.seenAt().plus(Registrar.SILENCE).isBefore(lastSeen))
                .max(Comparator.comparing(place -> place.registration.registeredAt()))
                .orElseThrow()
                .subscription;
    }

    private List<Place> placesOf(Identity subscriber) {
        return Objects.requireNonNull(places.get(subscriber));
    }

    private static boolean hasNoSubscriberOfItsOwn(SubscriptionState state) {
        return state.registrations().stream().allMatch(Registration::isPlaceholder);
    }

    /** Each application may have a relay, under the same id. */
    private record Identity(String owner, String id) {}

    private record Place(String subscription, Registration registration) {}
}
