package io.outboxee.internal.admin;

import io.outboxee.internal.row.NewRow;
import io.outboxee.internal.row.RowJson;
import io.outboxee.internal.row.RowState;
import io.outboxee.internal.row.Status;
import io.outboxee.internal.store.admin.IdSpan;
import io.outboxee.internal.store.admin.Page;
import io.outboxee.internal.store.admin.Search;
import io.outboxee.internal.store.admin.Selection;
import jakarta.json.JsonException;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes events of the rows that a search finds. Each event appears once, with the worst status among its rows. */
final class EventSearch {
    private final Search search;
    private final Selection selection;
    private final boolean exclusively;
    private final Map<String, String> headers = new HashMap<>();
    private final Map<String, List<String>> wantingByType = new HashMap<>();

    /** With {@code exclusively}, a subscription's view lacks the outbox rows that it shares with another. */
    EventSearch(Search search, Selection selection, boolean exclusively) {
        this.search = search;
        this.selection = selection;
        this.exclusively = exclusively;
        selection.filter().causedBy().ifPresent(id -> headers.put(NewRow.CAUSATION_HEADER, id));
        if (selection.filter().isScheduledOnly()) {
            selection.filter().partitionKey().ifPresent(key -> headers.put(NewRow.KEY_HEADER, key));
        }
    }

    /**
     * Gives the action the first events of a span that match, and returns what is left of the span. Events that share the
     * last id all come along.
     *
     * @param goOn is given the number of windows that have been read, and may stop the walk short
     */
    @Nullable
    IdSpan walk(IdSpan span, long wanted, IntPredicate goOn, Consumer<Finder.Listed> action) throws SQLException {
        IdSpan rest = span;
        long found = 0;
        long lastId = 0;
        for (long looked = 0; rest != null && found < wanted && goOn.test((int) (looked / Search.WINDOW)); ) {
            // Often every row that the indexes find is a match, and then a page need not read a whole window.
            int rows = (int) (looked == 0 ? Math.min(wanted, Search.WINDOW) : Search.WINDOW - looked % Search.WINDOW);
            Page<Long> step = search.next(selection, rest, rows);
            List<Long> ids = step.found();
            for (int from = 0; from < ids.size(); from += Snapshot.BATCH) {
                for (Finder.Listed event :
                        among(ids.subList(from, Math.min(ids.size(), from + Snapshot.BATCH)), false)) {
                    if (found++ >= wanted && event.row().id() != lastId) {
                        return span.past(lastId);
                    }
                    lastId = event.row().id();
                    action.accept(event);
                }
            }
            looked += rows;
            rest = step.rest();
        }
        return rest;
    }

    /** The events with these outbox ids that match now, in the order of the ids. */
    List<Finder.Listed> among(List<Long> ids, boolean withPayloads) throws SQLException {
        Map<Long, Map<String, List<Search.Candidate>>> events = search.candidates(selection, ids, withPayloads).stream()
                .filter(each -> isInView(each.row()))
                .collect(Collectors.groupingBy(
                        each -> each.row().id(),
                        Collectors.groupingBy(each -> each.row().event())));
        return ids.stream()
                .flatMap(id -> events.getOrDefault(id, Map.of()).values().stream())
                .map(this::inWorstState)
                .filter(event -> !event.rows().isEmpty())
                .toList();
    }

    /** A subscription sees its own copies, and the outbox rows of the types that it wants. */
    private boolean isInView(RowState row) {
        String queue = row.queue();
        String name = selection.filter().subscription().orElse(null);
        if (queue != null || name == null) {
            return queue == null || selection.covers(queue);
        }
        List<String> names =
                wantingByType.computeIfAbsent(row.stored().eventType(), selection.registry()::subscriptionsWanting);
        return names.contains(name) && (!exclusively || names.size() == 1);
    }

    /** Reduces an event to the matching rows that have its worst status, in the order of their subscriptions' names. */
    private Finder.Listed inWorstState(List<Search.Candidate> event) {
        Status worst = event.stream().map(each -> each.row().status()).reduce(Status.PUBLISHED, Status::orWorse);
        return new Finder.Listed(event.stream()
                .filter(Search.Candidate::meets)
                .map(Search.Candidate::row)
                .filter(row -> row.status() == worst
                        && hasCause(row)
                        && hasHeaders(row.stored().headers()))
                .sorted(Comparator.comparing(
                        row -> selection.registry().subscriptionOf(row.ref().table())))
                .toList());
    }

    private boolean hasCause(RowState row) {
        String cause = selection.cause();
        return cause == null || ErrorCause.of(row, selection.registry()).isOf(cause);
    }

    private boolean hasHeaders(String stored) {
        try {
            return headers.isEmpty()
                    || (headers.keySet().stream().allMatch(stored::contains)
                            && RowJson.scalars(stored).entrySet().containsAll(headers.entrySet()));
        } catch (JsonException undecodable) {
            return false;
        }
    }
}
