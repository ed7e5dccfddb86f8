package io.outboxee.internal.admin;

import io.outboxee.internal.config.SubscriptionName;
import io.outboxee.internal.model.FailedRow;
import io.outboxee.internal.model.IdSpan;
import io.outboxee.internal.model.Match;
import io.outboxee.internal.model.Page;
import io.outboxee.internal.model.RowOutline;
import io.outboxee.internal.model.RowRef;
import io.outboxee.internal.model.Selection;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.store.CopySearch;
import io.outboxee.internal.store.Search;
import io.outboxee.internal.store.SearchableStore;
import io.outboxee.internal.store.SubscriptionStore;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Walks the outbox and the subscriptions' copies as one table, which has a row for each event in its worst state. */
final class EventSearch {

    private final SearchableStore store;
    private final CopySearch copies;
    private final Selection selection;
    private final boolean inOutbox;

    /** Throws {@link IllegalArgumentException} if the selection names a subscription that is not known. */
    EventSearch(SearchableStore store, Selection selection) throws SQLException {
        this.store = store;
        this.selection = selection;
        copies = store.copies();
        String name = selection.filter().subscription().orElse(null);
        if (name == null) {
            inOutbox = true;
        } else {
            Roster roster = Roster.read(store.subscriptions());
            if (!roster.names().contains(name)) {
                throw new IllegalArgumentException(SubscriptionName.unknown(name, roster.names()));
            }
            inOutbox = roster.consumesOutbox(name);
        }
    }

    /** The highest id that an event has, or 0. */
    static long lastId(SearchableStore store) throws SQLException {
        return Math.max(store.counts().lastId(), store.copies().lastOutboxId());
    }

    /** The worst of the events that have this id, of which there are several only if the database has reused it. */
    static Optional<Match> byId(SearchableStore store, long id) throws SQLException {
        return events(store.copies().outlines(List.of(id))).stream()
                .reduce((one, other) -> worst(one).orWorse(worst(other)) == worst(one) ? one : other)
                .flatMap(event -> inWorstState(event, row -> true));
    }

    /** The next matches: as many as wanted, or as one window holds. Events that share the last id all come along. */
    Page<Match> next(IdSpan span, int wanted) throws SQLException {

        // Any number of published rows may turn out to have copies.
        boolean published = selection.status().equals(Optional.of(Status.PUBLISHED));
        Page<Long> rows = inOutbox
                ? store.search().next(selection, span, published ? Search.WINDOW : wanted)
                : new Page<>(List.of(), null);
        Page<RowOutline> copied = published ? new Page<>(List.of(), null) : copies.next(selection, span);
        IdSpan rest = IdSpan.wider(rows.rest(), copied.rest());

        Set<RowRef> matching = new HashSet<>();
        rows.found().forEach(id -> matching.add(RowRef.inOutbox(id)));
        copied.found().forEach(copy -> matching.add(copy.row()));
        List<Long> ids = Stream.concat(
                        rows.found().stream(), copied.found().stream().map(RowOutline::outboxId))
                .filter(id -> rest == null || !rest.contains(id))
                .distinct()
                .sorted(span.newestFirst() ? Comparator.<Long>reverseOrder() : Comparator.<Long>naturalOrder())
                .toList();
        List<Match> found = new ArrayList<>();
        for (int from = 0; from < ids.size(); from += SubscriptionStore.STEP) {
            List<Long> piece = ids.subList(from, Math.min(ids.size(), from + SubscriptionStore.STEP));
            Map<Long, List<Match>> byId = matches(copies.outlines(piece), matching);
            for (long id : piece) {
                found.addAll(byId.getOrDefault(id, List.of()));
                if (found.size() >= wanted) {
                    return new Page<>(found, span.past(id));
                }
            }
        }
        return new Page<>(found, rest);
    }

    private Map<Long, List<Match>> matches(List<RowOutline> rows, Set<RowRef> matching) {
        Optional<String> only = selection.filter().subscription();
        List<RowOutline> inView = rows.stream()
                .filter(each -> only.isEmpty()
                        || (each.row().subscription() == null
                                ? inOutbox
                                : only.get().equals(each.row().subscription())))
                .toList();
        return events(inView).stream()
                .filter(event -> selection.status().map(worst(event)::equals).orElse(true))
                .flatMap(event -> inWorstState(event, matching::contains).stream())
                .collect(Collectors.groupingBy(Match::id));
    }

    /** The next window of failures, with one for each event and subscription. */
    static Page<FailedRow> failures(SearchableStore store, IdSpan span) throws SQLException {
        Page<FailedRow> rows = store.search().failures(span);
        Page<FailedRow> copied = store.copies().failures(span);
        IdSpan rest = IdSpan.wider(rows.rest(), copied.rest());
        return new Page<>(
                Stream.concat(rows.found().stream(), copied.found().stream())
                        .filter(failure -> rest == null || !rest.contains(failure.id()))
                        .toList(),
                rest);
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

    private static Optional<Match> inWorstState(List<RowOutline> event, Predicate<RowRef> wanted) {
        Status worst = worst(event);
        List<RowRef> rows = event.stream()
                .filter(each -> each.status() == worst)
                .map(RowOutline::row)
                .filter(wanted)
                .sorted(Comparator.comparing(row -> Objects.requireNonNullElse(row.subscription(), "")))
                .toList();
        return rows.isEmpty()
                ? Optional.empty()
                : Optional.of(new Match(event.get(0).outboxId(), worst, rows));
    }
}
