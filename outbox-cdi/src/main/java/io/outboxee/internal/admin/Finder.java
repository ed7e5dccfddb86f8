package io.outboxee.internal.admin;

import io.outboxee.EventEnvelope;
import io.outboxee.OutboxFilter;
import io.outboxee.internal.config.SubscriptionName;
import io.outboxee.internal.engine.Envelopes;
import io.outboxee.internal.model.BlockedKey;
import io.outboxee.internal.model.FailedRow;
import io.outboxee.internal.model.IdSpan;
import io.outboxee.internal.model.Match;
import io.outboxee.internal.model.Page;
import io.outboxee.internal.model.Registry;
import io.outboxee.internal.model.RowOutline;
import io.outboxee.internal.model.RowRef;
import io.outboxee.internal.model.RowState;
import io.outboxee.internal.model.Selection;
import io.outboxee.internal.model.Status;
import io.outboxee.internal.store.Search;
import io.outboxee.internal.store.SearchableStore;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds, counts and groups the rows of one store. */
public final class Finder {

    private static final int ROWS_IN_MEMORY = 500;

    private final SearchableStore store;
    private final EventEnvelope.Decoder decoder;

    public Finder(SearchableStore store, EventEnvelope.Decoder decoder) {
        this.store = store;
        this.decoder = decoder;
    }

    /** The rows that match a filter and, if one is given, have an error of that cause. */
    public Selection select(OutboxFilter filter, @Nullable String cause) throws SQLException {
        List<Long> derived = new ArrayList<>();
        if (filter.eventId().isPresent()) {
            forEachDerivedId((eventId, rowId) -> {
                if (eventId.equals(filter.eventId().get())) {
                    derived.add(rowId);
                }
            });
        }
        return new Selection(filter, cause, derived.stream().distinct().toList());
    }

    /** The newest matches. After the given number of windows it stops short, and says where to go on. */
    public Page<RowState> page(Selection selection, int limit, int windows) throws SQLException {
        Page<Listed> page = list(selection, IdSpan.newestFirst(selection.filter()), limit, done -> done < windows);
        return new Page<>(page.found().stream().map(Listed::row).toList(), page.rest());
    }

    /** The first matches in a span. The predicate is given the windows read so far, and may stop it short. */
    public Page<Listed> list(Selection selection, IdSpan span, int limit, IntPredicate goOn) throws SQLException {
        EventSearch search = new EventSearch(store, selection);
        List<Match> found = new ArrayList<>();
        IdSpan rest = span;
        for (int window = 0; rest != null && found.size() < limit && goOn.test(window); window++) {
            Page<Match> step = search.next(rest, limit - found.size());
            found.addAll(step.found());
            rest = step.rest();
        }
        Map<RowRef, RowState> rows =
                rows(found.stream().map(match -> match.rows().get(0)).toList());
        List<Listed> listed = new ArrayList<>();
        for (Match match : found) {
            RowState row = rows.get(match.rows().get(0));
            if (row != null && listed.size() < limit) {
                listed.add(new Listed(row, match.withStatus(row.status())));
            }
        }
        return new Page<>(listed, rest);
    }

    /** Counts the matches in a span that goes oldest first. If the selection has a status, it keeps them for a change. */
    public Counted count(Selection selection, IdSpan span) throws SQLException {
        EventSearch search = new EventSearch(store, selection);
        Status status = selection.status().orElse(null);
        List<String> batches = new ArrayList<>();
        List<Match> batch = new ArrayList<>();
        long count = 0;
        IdSpan rest = span;
        while (rest != null) {
            Page<Match> step = search.next(rest, Search.WINDOW);
            count += step.found().size();
            rest = step.rest();
            for (int i = 0; status != null && i < step.found().size(); i++) {
                batch.add(step.found().get(i).withStatus(status));
                if (batch.size() == Snapshot.BATCH) {
                    batches.add(Snapshot.pack(batch));
                    batch.clear();
                }
            }
        }
        if (!batch.isEmpty()) {
            batches.add(Snapshot.pack(batch));
        }
        return new Counted(count, new Snapshot(batches));
    }

    /** The rows that match now. Those written while it looks are left out. */
    public Snapshot snapshot(Selection selection) throws SQLException {
        return count(selection, IdSpan.oldestFirst(selection.filter()).upTo(lastId()))
                .rows();
    }

    /** Groups so many windows of failed rows, the newest first, by the cause of their errors. Largest group first. */
    public Page<ErrorGroup> errors(IdSpan span, int windows) throws SQLException {
        return errors(span, done -> done < windows);
    }

    /** The same for as many windows as the predicate allows. */
    public Page<ErrorGroup> errors(IdSpan span, IntPredicate goOn) throws SQLException {
        List<FailedRow> failures = new ArrayList<>();
        IdSpan rest = span;
        for (int window = 0; rest != null && goOn.test(window); window++) {
            Page<FailedRow> step = EventSearch.failures(store, rest);
            failures.addAll(step.found());
            rest = step.rest();
        }
        return new Page<>(ErrorGroup.of(failures), rest);
    }

    /** The outbox row with this id, if it is still there, and every copy under it. */
    public List<RowState> deliveries(long id) throws SQLException {
        List<RowRef> refs = store.copies().outlines(List.of(id)).stream()
                .map(RowOutline::row)
                .toList();
        return List.copyOf(rows(refs).values());
    }

    /** An event, by its first delivery in its worst state. */
    public Optional<RowState> row(long id) throws SQLException {
        List<RowRef> first = EventSearch.byId(store, id)
                .map(match -> match.rows().get(0))
                .stream()
                .toList();
        return rows(first).values().stream().findFirst();
    }

    /** Those of the rows that still exist. */
    public Map<RowRef, RowState> rows(List<RowRef> refs) throws SQLException {
        Map<Boolean, List<Long>> ids = refs.stream()
                .collect(Collectors.partitioningBy(
                        ref -> ref.subscription() == null, Collectors.mapping(RowRef::id, Collectors.toList())));
        List<RowState> rows = new ArrayList<>(store.search().rows(ids.getOrDefault(true, List.of())));
        List<Long> copied = ids.getOrDefault(false, List.of());
        if (!copied.isEmpty()) {
            rows.addAll(store.copies().rows(copied));
        }
        return rows.stream().collect(Collectors.toMap(RowState::ref, row -> row));
    }

    /** Those with the most rows first. A key is listed once for each subscription in which it is blocked. */
    public List<BlockedKey> blockedKeys(int limit, Predicate<String> blocksOnFailure) throws SQLException {
        Roster roster = Roster.read(store.subscriptions());
        List<BlockedKey> keys = new ArrayList<>();
        if (roster.outboxBlocks(blocksOnFailure)) {
            keys.addAll(store.search().blockedKeys(limit));
        }
        for (String name : roster.withCopies()) {
            if (blocksOnFailure.test(name)) {
                keys.addAll(store.copies().blockedKeys(name, limit));
            }
        }
        return keys.stream()
                .sorted(Comparator.comparingLong(BlockedKey::waiting).reversed())
                .limit(limit)
                .toList();
    }

    public Registry registry() throws SQLException {
        return store.subscriptions().survey().registry();
    }

    public long lastId() throws SQLException {
        return EventSearch.lastId(store);
    }

    public EventEnvelope open(RowState row) throws SQLException {
        String queue = Objects.requireNonNullElse(row.ref().subscription(), Registry.OUTBOX);
        return new Envelopes(store, decoder)
                .openAnyhow(
                        queue,
                        row.stored(),
                        queue.equals(Registry.OUTBOX) ? SubscriptionName.DEFAULT : queue,
                        row.stored().attempts());
    }

    public String eventId(RowState row) throws SQLException {
        String stored = row.stored().eventId();
        return stored == null ? open(row).eventId() : stored;
    }

    /** Gives the event id and row id of each unfinished row of LaraFly's, which no column holds. */
    void forEachDerivedId(ObjLongConsumer<String> action) throws SQLException {
        // Pending comes twice so that no row slips by, whether it fails or is replayed meanwhile.
        for (Status status : List.of(Status.PENDING, Status.FAILED, Status.PENDING)) {
            IdSpan rest = IdSpan.oldestFirst(OutboxFilter.all());
            while (rest != null) {
                Page<Long> step = store.search().withoutEventId(status, rest);
                List<Long> ids = step.found();
                for (int from = 0; from < ids.size(); from += ROWS_IN_MEMORY) {
                    List<Long> piece = ids.subList(from, Math.min(ids.size(), from + ROWS_IN_MEMORY));
                    for (RowState row : store.search().rows(piece)) {
                        action.accept(eventId(row), row.id());
                    }
                }
                rest = step.rest();
            }
        }
    }

    /** An event in a list: the first of its deliveries that match, and all of them. */
    public record Listed(RowState row, Match match) {}

    /** How many events match, and which. */
    public record Counted(long count, Snapshot rows) {}
}
