package io.outboxee.internal.admin;

import io.outboxee.internal.row.RowRef;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.SubscriptionStore;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.admin.Match;
import io.outboxee.internal.store.admin.Page;
import io.outboxee.internal.store.admin.RowOutline;
import io.outboxee.internal.store.admin.Search;
import io.outboxee.internal.store.admin.SearchableStore;
import io.outboxee.internal.store.admin.Selection;
import io.outboxee.internal.subscription.registry.Registry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Searches the outbox and the copies together. Each event appears once, with the worst status among its rows. */
final class EventSearch {

    private final SearchableStore store;
    private final Selection selection;
    private final Predicate<RowOutline> inView;

    /** With {@code exclusively}, a subscription's view lacks the outbox rows that it still shares with another. */
    EventSearch(SearchableStore store, Selection selection, boolean exclusively) {
        this.store = store;
        this.selection = selection;
        inView = selection
                .filter()
                .subscription()
                .map(name -> viewOf(name, selection, exclusively))
                .orElse(row -> true);
    }

    private static Predicate<RowOutline> viewOf(String name, Selection selection, boolean exclusively) {
        Registry registry = selection.registry();
        boolean isSole =
                registry.sole().filter(sole -> sole.name().equals(name)).isPresent();
        Map<String, List<String>> wanting = new HashMap<>();
        return row -> {
            String queue = row.row().queue();
            if (queue != null || isSole) {
                return queue == null || selection.covers(queue);
            }
            // A published row does not say which subscriptions had it.
            List<String> names = wanting.computeIfAbsent(row.eventType(), registry::subscriptionsWanting);
            return row.status() != Status.PUBLISHED && names.contains(name) && (!exclusively || names.size() == 1);
        };
    }

    /** The outbox rows with these ids, and all their copies. */
    static List<RowOutline> outlines(SearchableStore store, List<Long> ids) throws SQLException {
        // The outbox comes first, so that a row which is copied meanwhile is not missed.
        List<RowOutline> all = new ArrayList<>(store.search().outlines(ids));
        all.addAll(store.copies().outlines(ids));
        return all;
    }

    /**
     * Finds the event with this outbox id. If the database has reused the id, it is the event with the worst status.
     */
    static Optional<Match> byId(SearchableStore store, Registry registry, long id) throws SQLException {
        return events(outlines(store, List.of(id))).stream()
                .reduce((one, other) -> worst(one).orWorse(worst(other)) == worst(one) ? one : other)
                .flatMap(event -> inWorstState(event, registry, row -> true));
    }

    /**
     * Reads the next matching rows of both tables, without grouping them by event. It leaves out the ids that only one
     * table has been read up to.
     */
    Page<RowOutline> nextRows(IdSpan span, int wanted) throws SQLException {
        // No copy has the status PUBLISHED. A published outbox row drops out of the result if it has copies, so a whole
        // window is read.
        boolean published = selection.status().equals(Optional.of(Status.PUBLISHED));
        boolean mayBeLeftOut = published || selection.filter().subscription().isPresent();
        Page<RowOutline> rows = store.search().next(selection, span, mayBeLeftOut ? Search.WINDOW : wanted);
        Page<RowOutline> copies =
                published ? new Page<>(List.of(), null) : store.copies().next(selection, span, wanted);
        IdSpan rest = IdSpan.wider(rows.rest(), copies.rest());
        return new Page<>(
                Stream.concat(rows.found().stream(), copies.found().stream())
                        .filter(inView.and(row -> rest == null || !rest.contains(row.outboxId())))
                        .toList(),
                rest);
    }

    /** The next events: as many as wanted, or as one window holds. Events that share the last id all come along. */
    Page<Match> next(IdSpan span, int wanted) throws SQLException {
        Page<RowOutline> step = nextRows(span, wanted);
        Set<RowRef> matching = step.found().stream().map(RowOutline::row).collect(Collectors.toSet());
        List<Long> ids = step.found().stream()
                .map(RowOutline::outboxId)
                .distinct()
                .sorted(span.newestFirst() ? Comparator.<Long>reverseOrder() : Comparator.<Long>naturalOrder())
                .toList();
        List<Match> found = new ArrayList<>();
        for (int from = 0; from < ids.size(); from += SubscriptionStore.STEP) {
            List<Long> piece = ids.subList(from, Math.min(ids.size(), from + SubscriptionStore.STEP));
            Map<Long, List<Match>> byId = events(
                            outlines(store, piece).stream().filter(inView).toList())
                    .stream()
                    .filter(event ->
                            selection.status().map(worst(event)::equals).orElse(true))
                    .flatMap(event -> inWorstState(event, selection.registry(), matching::contains).stream())
                    .collect(Collectors.groupingBy(Match::id));
            for (long id : piece) {
                found.addAll(byId.getOrDefault(id, List.of()));
                if (found.size() >= wanted) {
                    return new Page<>(found, span.past(id));
                }
            }
        }
        return new Page<>(found, step.rest());
    }

    private static Collection<List<RowOutline>> events(List<RowOutline> rows) {
        return rows.stream()
                .collect(Collectors.groupingBy(
                        row -> row.outboxId() + " " + row.eventId(), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    private static Status worst(List<RowOutline> event) {
        return event.stream().map(RowOutline::status).reduce(Status.PUBLISHED, Status::orWorse);
    }

    /** Reduces an event to the wanted rows that have its worst status, in the order of their subscriptions' names. */
    private static Optional<Match> inWorstState(List<RowOutline> event, Registry registry, Predicate<RowRef> wanted) {
        Status worst = worst(event);
        List<RowRef> rows = event.stream()
                .filter(each -> each.status() == worst)
                .map(RowOutline::row)
                .filter(wanted)
                .sorted(Comparator.comparing(
                        row -> registry.subscriptionOf(Objects.requireNonNullElse(row.queue(), Registry.OUTBOX))))
                .toList();
        return rows.isEmpty()
                ? Optional.empty()
                : Optional.of(new Match(event.get(0).outboxId(), worst, rows));
    }
}
